"""The pipeline from samples to results, which every command and the Python API share."""

from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from numpy.typing import ArrayLike

from voxgauge.errors import AudioError, BundleError, SettingsError
from voxgauge.features import SAMPLE_RATE
from voxgauge.hearing import HearingLoss, Target, parse_target
from voxgauge.hearing.channels import NEEDS_HEARING_MODEL, Ears, parse_ears, pick_ears
from voxgauge.models.backend import CPU, Backend
from voxgauge.models.bundle import DEFAULT_MODEL, Bundle
from voxgauge.profile import Profile
from voxgauge.resample import as_floats, check_rate
from voxgauge.results import Conditions, Outcome, Pulse, Result, Task
from voxgauge.scoring.speech import Collector, SpeechScorer
from voxgauge.scoring.two_ears import TwoEarScorer
from voxgauge.speaker.encoder import Encoder
from voxgauge.tasks import check_task

__all__ = ["Collector", "Scorer"]


class Scorer:
    """Rates a stream of audio, whatever the sizes of its blocks. Use it from one thread.

    `models` holds names of shipped models or bundle folders. Only scored windows are returned,
    unless `include_declined` asks for one result a hop, with a `reason` where there is no score.
    `measures=False` saves the work of pitch, timing and finding held vowels, which may then be
    scored. `profile` is as for `set_profile`, for recordings. `hearing_loss`, `full_scale_db_spl`,
    `ears` and `target` are as for `set_rig`, and `task` and `prompt` as for `set_task`.
    """

    def __init__(
        self,
        sample_rate: float = SAMPLE_RATE,
        *,
        models: str | Path | Iterable[str | Path] = DEFAULT_MODEL,
        task: Task | None = None,
        prompt: str | None = None,
        include_declined: bool = False,
        measures: bool = True,
        profile: Profile | None = None,
        hearing_loss: object = None,
        full_scale_db_spl: float | None = None,
        ears: Ears | None = None,
        target: Target | None = None,
        backend: Backend = CPU,
    ) -> None:
        wanted = [models] if isinstance(models, str | Path) else list(models)
        bundles = [Bundle.find(each, backend) for each in wanted]
        self.specs = {bundle.spec.name: bundle.spec for bundle in bundles}
        if not wanted or len(self.specs) < len(wanted):
            names = [bundle.spec.name for bundle in bundles]
            raise BundleError(f"give one or more models with different names, not {names}")
        self.backend, self._include_declined = backend, include_declined
        speaking = [each for each in bundles if each.spec.kind == "speech"]
        self._speech = SpeechScorer(speaking, backend, measures=measures) if speaking else None
        self._binaural = [TwoEarScorer(each) for each in bundles if each.spec.kind == "hearing"]
        self._paths: list[TwoEarScorer | SpeechScorer] = [*self._binaural]
        if self._speech:
            self._paths.append(self._speech)
        self._received = self._channels = 0
        self.set_profile(profile)
        self.reset(sample_rate)
        self.set_rig(
            hearing_loss=hearing_loss, full_scale_db_spl=full_scale_db_spl, ears=ears, target=target
        )
        self.set_task(task, prompt)

    @property
    def offset_s(self) -> float:
        """The position of the last sample pushed, with gaps counted."""
        return self._origin_s + self._received / self.sample_rate

    def set_rig(
        self,
        *,
        hearing_loss: object = None,
        full_scale_db_spl: float | None = None,
        ears: Ears | None = None,
        target: Target | None = None,
    ) -> None:
        """What hearing models assume. Call it straight after `flush` or `reset`.

        `hearing_loss` is anything that `HearingLoss.parse` reads, and none by default.
        `full_scale_db_spl` is the sound level at 0 dBFS; without it the level is taken to be
        comfortable. `ears` are the left and right channels, counted from 1. Two talkers get
        no score, unless `target` is "louder".

        Raises SettingsError, and changes nothing, for a wrong value or without a hearing model.
        """
        if self._received:
            raise SettingsError("flush the scorer before changing its hearing loss, level or ears")
        if not self._binaural and (hearing_loss, full_scale_db_spl, ears, target) != (None,) * 4:
            raise SettingsError(NEEDS_HEARING_MODEL)
        loss, ears = HearingLoss.parse(hearing_loss), None if ears is None else parse_ears(ears)
        target = parse_target(target)
        for path in self._binaural:
            path.set_listener(loss, full_scale_db_spl, target)
        self.ears, self.target = ears, target
        self.conditions = (
            Conditions(str(loss), full_scale_db_spl) if self._binaural else Conditions()
        )

    def set_task(self, task: Task | None, prompt: str | None = None, *, live: bool = False) -> None:
        """Begin one person's go at a task, or with None, listen to whatever comes.

        Call it straight after `flush` or `reset`. The task lasts, through gaps, until the next
        call. `prompt` is the text of `reading`. With `live`, `pulses` follows the voice.

        Raises SettingsError, and changes nothing, for a wrong task or prompt.
        """
        if self._received:
            raise SettingsError("flush the scorer before changing its task")
        checked = check_task(task or "speech", prompt)
        task = task and checked
        if self._speech:
            self._speech.set_task(task, prompt, live=live)
        elif task not in (None, "speech"):
            raise SettingsError(f"the task {task} needs a speech model, not only a hearing model")

    @property
    def task_finished(self) -> bool:
        """Whether the person has plainly done what was asked, and then fallen silent."""
        return bool(self._speech and self._speech.task and self._speech.task.finished)

    def pulses(self) -> list[Pulse]:
        """Loudness and pitch for each tenth of a second since the last call, in a live task."""
        return self._speech.task.pulses() if self._speech and self._speech.task else []

    def outcome(self) -> Outcome | None:
        """What the task has found so far, or None without one. It is final after `flush`."""
        return self._speech.outcome() if self._speech else None

    def learned_profile(self) -> Profile | None:
        """The profile with what this task showed of the user's voice, or None if it is the same.

        To follow a voice as it changes, save it and give it to `set_profile` after each task.
        """
        return self._speech.learned_profile() if self._speech else None

    def set_profile(
        self, profile: Profile | None, *, microphone: str = "file", encoder: Encoder | None = None
    ) -> None:
        """From the next result on, score only the enrolled voice, and give dB SPL if the source
        named `microphone` is calibrated. None clears both. Hearing models ignore it.

        Raises SettingsError, and changes nothing, if the voice must be enrolled again.
        """
        if self._speech:
            self._speech.set_profile(profile, microphone, encoder)

    def collect(self, collector: Collector | None) -> None:
        """Feed it the first speech model's results until it has enough, or this is given None.

        Meanwhile every voice is scored, unverified, so that a new one can be enrolled.
        """
        if self._speech is None:
            raise SettingsError("a hearing model has no use for a voice or a meter's reading")
        self._speech.collect(collector)

    def push(self, block: ArrayLike) -> list[Result]:
        """Take (frames,) or (frames, channels) samples: floats in -1..1, int16 or int32.

        A refused block changes nothing.
        """
        samples = as_floats(block)
        frames, channels = samples.shape
        if not frames:
            return []
        if self._received and channels != self._channels:
            raise AudioError(f"got {channels} channels after {self._channels}")
        if self._binaural:
            samples = pick_ears(samples, self.ears)
        self._received, self._channels = self._received + frames, channels
        return self._in_order([result for path in self._paths for result in path.push(samples)])

    def flush(self, *, gap_s: float = 0.0) -> list[Result]:
        """Rate the speech still waiting. No later window reaches back across this point.

        Call it at the end of a recording, or with `gap_s` where that much audio was lost.
        """
        results = [each for path in self._paths if self._received for each in path.flush()]
        self.reset(offset_s=self.offset_s + gap_s)
        return self._in_order(results)

    def reset(self, sample_rate: float | None = None, *, offset_s: float = 0.0) -> None:
        """Start another stream without loading the models again."""
        if sample_rate is not None:
            check_rate(sample_rate)
            self.sample_rate: float = sample_rate
        self._origin_s, self._received = offset_s, 0
        for path in self._paths:
            path.reset(self.sample_rate, offset_s)

    def _in_order(self, results: list[Result]) -> list[Result]:
        wanted = [result for result in results if self._include_declined or result.reason is None]
        return sorted(wanted, key=attrgetter("offset_s")) if len(self._paths) > 1 else wanted
