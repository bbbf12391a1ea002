"""One verdict for each audio file."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from voxgauge.errors import AudioError, SettingsError
from voxgauge.hearing import Target
from voxgauge.hearing.channels import HEARING_MODEL, NEEDS_HEARING_MODEL, Ears
from voxgauge.intrusive import CleanSentence, ReferenceTrial, load_reference
from voxgauge.models.backend import CPU, Backend
from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge.profile import Profile
from voxgauge.results import Method, Rating, Reason, Result, Side, Task, TaskFields
from voxgauge.scoring.scorer import Scorer
from voxgauge.scoring.verdict import Tally, conclude
from voxgauge.sources import pick_channel
from voxgauge.sources.decoding import open_recording
from voxgauge.voice.totals import MeasureTally


class FileScore(TaskFields, frozen=True, kw_only=True):
    """One model's verdict on one file. Either `score` or `reason` is set."""

    file: str
    model: str
    score: float | None  # 0 to 100, higher is clearer. Of a hearing model, the better ear's.
    severity: str | None
    probabilities: Mapping[str, float] | None
    reason: Reason | None
    speech_s: float  # The speech behind the score.
    unscored_s: Mapping[Reason, float]  # The rest of the speech, by reason.
    duration_s: float
    left: float | None = None  # The rest are a hearing model's.
    right: float | None = None
    hearing_loss: str | None = None
    full_scale_db_spl: float | None = None
    method: Method | None = None
    dead_ear: Side | None = None
    target: Target | None = None
    reference: str | None = None  # These come with a reference, as in `Rating`.
    mbstoi: float | None = None
    hasqi: float | None = None
    gain_db: float | None = None
    delay_ms: float | None = None
    drift_ppm: float | None = None


class FileScorer:
    """Loads the models once, for many files. Use it from one thread.

    With a `profile`, only its voice is scored, and its calibration for recordings gives dB SPL.
    """

    def __init__(
        self,
        models: str | Path | Iterable[str | Path] = DEFAULT_MODEL,
        *,
        profile: Profile | None = None,
        backend: Backend = CPU,
    ) -> None:
        self._scorer = Scorer(
            models=models, include_declined=True, profile=profile, backend=backend
        )
        self.specs = self._scorer.specs

    def score(
        self,
        path: str | Path,
        *,
        task: Task = "speech",
        prompt: str | None = None,
        channel: int | None = None,
        ears: Ears | None = None,
        hearing_loss: object = None,
        full_scale_db_spl: float | None = None,
        target: Target | None = None,
        reference: str | Path | None = None,
    ) -> list[FileScore]:
        """One verdict for each model. `channel` counts from 1; by default the loudest is used.

        `task` and `prompt` are as in `Scorer.set_task`.
        The other options are for hearing models, as in `Scorer.set_rig`. With the file of the
        clean sentence as `reference`, their scores are HASPI's.
        Raises AudioError, naming the file, if it cannot be read.
        """
        if channel and ears:
            raise SettingsError("give channel or ears, not both")
        scorer = self._scorer
        scorer.reset()
        scorer.set_rig(
            hearing_loss=hearing_loss, full_scale_db_spl=full_scale_db_spl, ears=ears, target=target
        )
        scorer.set_task(task, prompt)
        if reference is not None and not scorer.conditions.hearing_loss:
            raise SettingsError(NEEDS_HEARING_MODEL)
        sentence = None if reference is None else load_reference(reference)
        tallies = {name: Tally(spec.scale) for name, spec in self.specs.items()}
        measures = {name: MeasureTally() for name in self.specs}
        rig: dict[str, Any] = asdict(scorer.conditions)
        rig |= {"method": "blind", "target": scorer.target}
        for result in self._results(Path(path), channel, sentence):
            if isinstance(result, Rating):
                rig |= asdict(result) | {"reference": str(reference), "target": None}
            else:
                tallies[result.model].add(result)
                measures[result.model].add(result)
        outcome = scorer.outcome()
        return [
            FileScore(
                file=str(path),
                model=name,
                duration_s=scorer.offset_s,
                **conclude(tallies[name].verdict(), measures[name].measures(), outcome)
                | (rig if spec.kind == "hearing" else {}),
            )
            for name, spec in self.specs.items()
        ]

    def set_profile(self, profile: Profile | None) -> None:
        self._scorer.set_profile(profile)

    def learned_profile(self) -> Profile | None:
        """As `Scorer.learned_profile`, after the last file."""
        return self._scorer.learned_profile()

    def _results(
        self, path: Path, channel: int | None, sentence: CleanSentence | None
    ) -> Iterator[Result | Rating]:
        with open_recording(path) as recording:
            self._scorer.reset(recording.sample_rate)
            options: dict[str, Any] = asdict(self._scorer.conditions) | {"ears": self._scorer.ears}
            trial = ReferenceTrial(sentence, recording.sample_rate, **options) if sentence else None
            for block in recording.blocks:
                samples = pick_channel(block, channel)
                yield from self._scorer.push(samples)
                if trial:
                    trial.push(samples)
            if not self._scorer.offset_s:
                raise AudioError("the file holds no samples")
            yield from self._scorer.flush()
        if trial:
            yield trial.finish()


def score_file(
    path: str | Path,
    *,
    model: str | Path | None = None,
    task: Task = "speech",
    prompt: str | None = None,
    channel: int | None = None,
    ears: Ears | None = None,
    hearing_loss: object = None,
    full_scale_db_spl: float | None = None,
    target: Target | None = None,
    reference: str | Path | None = None,
    profile: Profile | None = None,
    backend: Backend = CPU,
) -> FileScore:
    """Rate one file. For many files or several models, keep a FileScorer.

    The model is the default one, or with a `reference` the shipped hearing model.
    """
    model = model or (DEFAULT_MODEL if reference is None else HEARING_MODEL)
    (verdict,) = FileScorer(model, profile=profile, backend=backend).score(
        path,
        task=task,
        prompt=prompt,
        channel=channel,
        ears=ears,
        hearing_loss=hearing_loss,
        full_scale_db_spl=full_scale_db_spl,
        target=target,
        reference=reference,
    )
    return verdict
