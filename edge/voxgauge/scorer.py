"""The pipeline from samples to results, which every command and the Python API share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from voxgauge.errors import BundleError
from voxgauge.features import SAMPLE_RATE, FeatureStreams, Floats
from voxgauge.gate.detector import FRONT_END, SpeechDetector
from voxgauge.models.bundle import DEFAULT_MODEL, Bundle
from voxgauge.models.spec import STEP_SAMPLES
from voxgauge.profile import Profile
from voxgauge.rater import Rater
from voxgauge.resample import Resampler
from voxgauge.results import Result
from voxgauge.speaker.check import SpeakerCheck
from voxgauge.speaker.encoder import Encoder
from voxgauge.voice.track import VoiceTrack


class Collector(Protocol):
    """Learns something from the stream: an `Enrolment` or a `Calibrator`."""

    problem: str | None  # Why the latest sound could not be used.

    @property
    def progress(self) -> float:
        """From 0 to 1, at which it is fed no more."""

    def hear(self, result: Result, counted: Floats, hop: Floats) -> None:
        """The voice that `result` counted, and all of its hop, as rows of 64 ms."""


class Scorer:
    """Rates a stream of audio, whatever the sizes of its blocks. Use it from one thread.

    `models` holds names of shipped models or bundle folders. Only scored windows are returned,
    unless `include_declined` asks for one result a hop, with a `reason` where there is no score.
    `measures=False` saves the work of pitch, timing and finding held vowels, which may then be
    scored. `profile` is as for `set_profile`, for recordings.
    """

    def __init__(
        self,
        sample_rate: float = SAMPLE_RATE,
        *,
        models: str | Path | Iterable[str | Path] = DEFAULT_MODEL,
        include_declined: bool = False,
        measures: bool = True,
        profile: Profile | None = None,
    ) -> None:
        wanted = [models] if isinstance(models, str | Path) else list(models)
        self._track, self._measures = VoiceTrack(), measures
        self._raters = [Rater(Bundle.find(each), self._track, measures=measures) for each in wanted]
        self.specs = {rater.spec.name: rater.spec for rater in self._raters}
        if not wanted or len(self.specs) < len(wanted):
            names = [rater.spec.name for rater in self._raters]
            raise BundleError(f"give one or more models with different names, not {names}")
        self._include_declined = include_declined
        self._least_presence = min(spec.least_presence for spec in self.specs.values())
        self._detector = SpeechDetector()
        self._features = FeatureStreams([FRONT_END, *(s.front_end for s in self.specs.values())])
        self._collector: Collector | None = None
        self.set_profile(profile)
        self.reset(sample_rate)

    @property
    def offset_s(self) -> float:
        """The position of the last sample pushed, with gaps counted."""
        return self._origin_s + self._resampler.received / self.sample_rate

    def set_profile(
        self, profile: Profile | None, *, microphone: str = "file", encoder: Encoder | None = None
    ) -> None:
        """From the next result on, score only the enrolled voice, and give dB SPL if the source
        named `microphone` is calibrated. None clears both.

        Raises SettingsError, and changes nothing, if the voice must be enrolled again.
        """
        voiceprint = profile and profile.voiceprint
        self._speaker = SpeakerCheck(encoder or Encoder(), voiceprint) if voiceprint else None
        calibration = profile and profile.calibration(microphone)
        for rater in self._raters:
            rater.spl_offset_db = calibration.offset_db if calibration else None
        self.collect(self._collector)

    def collect(self, collector: Collector | None) -> None:
        """Feed it the first model's results until it has enough, or until this is given None.

        Meanwhile every voice is scored, unverified, so that a new one can be enrolled.
        """
        self._collector = collector
        for rater in self._raters:
            checked = collector is None and "other_speaker" in rater.spec.gates
            rater.speaker = self._speaker if checked else None

    def push(self, block: ArrayLike) -> list[Result]:
        """Take (frames,) or (frames, channels) samples: floats in -1..1, int16 or int32."""
        self._resampler.write(block)
        results = []
        while (samples := self._resampler.read(self._samples_to_hop)) is not None:
            self._advance(samples)
            results += self._rate(self._due(), final=False)
        return results

    def flush(self, *, gap_s: float = 0.0) -> list[Result]:
        """Rate the speech still waiting. No later window reaches back across this point.

        Call it at the end of a recording, or with `gap_s` where that much audio was lost.
        """
        rest = self._resampler.drain()
        results = []
        waiting = list(self._raters) if self._resampler.received else []
        while waiting:
            count = self._samples_to_hop
            samples, rest = rest[:count], rest[count:]
            self._advance(np.pad(samples, (0, count - len(samples))))
            due = [rater for rater in self._due() if rater in waiting]
            results += self._rate(due, final=not len(rest))
            if not len(rest):
                waiting = [rater for rater in waiting if rater not in due]
        self.reset(offset_s=self.offset_s + gap_s)
        return results

    def reset(self, sample_rate: float | None = None, *, offset_s: float = 0.0) -> None:
        """Start another stream without loading the models again."""
        if sample_rate is None:
            sample_rate = self.sample_rate
        self._resampler = Resampler(sample_rate)
        self.sample_rate: float = sample_rate
        self._origin_s = offset_s
        self._step = 0
        self._features.reset()
        self._detector.reset()
        self._track.reset()
        if self._speaker:
            self._speaker.reset()
        for rater in self._raters:
            rater.reset()
        self._plan_hop()

    def _plan_hop(self) -> None:
        steps = min(rater.hop_steps - self._step % rater.hop_steps for rater in self._raters)
        self._samples_to_hop = steps * STEP_SAMPLES

    def _advance(self, samples: Floats) -> None:
        gate_frames, *model_frames = self._features.push(samples)
        self._detector.append(samples, gate_frames)
        self._track.append(samples)
        for rater, frames in zip(self._raters, model_frames, strict=True):
            rater.append(frames)
        self._step += len(samples) // STEP_SAMPLES
        self._plan_hop()

    def _due(self) -> list[Rater]:
        return [rater for rater in self._raters if self._step % rater.hop_steps == 0]

    def _rate(self, raters: list[Rater], *, final: bool) -> list[Result]:
        speech = self._detector.detect(self._least_presence)
        if self._measures:
            self._track.update(wanted=final or speech is not None)
        offset_s = min(self._origin_s + self._step * STEP_SAMPLES / SAMPLE_RATE, self.offset_s)
        results = [rater.rate(speech, self._step, offset_s, final=final) for rater in raters]
        if self._collector and raters and raters[0] is self._raters[0]:
            self._feed(self._collector, raters[0], results[0])
        return [result for result in results if self._include_declined or result.reason is None]

    def _feed(self, collector: Collector, rater: Rater, result: Result) -> None:
        window = self._track.samples()
        collector.hear(result, window[rater.counted], window[-rater.hop_steps :])
        if collector.progress >= 1:
            self.collect(None)
