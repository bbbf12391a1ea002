"""The pipeline from samples to results, which every command and the Python API share."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from voxgauge.errors import BundleError
from voxgauge.features import SAMPLE_RATE, FeatureStreams, Floats
from voxgauge.gate.detector import FRONT_END, SpeechDetector
from voxgauge.models.bundle import DEFAULT_MODEL, Bundle
from voxgauge.models.spec import STEP_SAMPLES
from voxgauge.rater import Rater
from voxgauge.resample import Resampler
from voxgauge.results import Result


class Scorer:
    """Rates a stream of audio, whatever the sizes of its blocks. Use it from one thread.

    `models` holds names of shipped models or bundle folders. Only scored windows are returned,
    unless `include_declined` asks for one result a hop, with a `reason` where there is no score.
    """

    def __init__(
        self,
        sample_rate: float = SAMPLE_RATE,
        *,
        models: str | Path | Iterable[str | Path] = DEFAULT_MODEL,
        include_declined: bool = False,
    ) -> None:
        wanted = [models] if isinstance(models, str | Path) else list(models)
        self._raters = [Rater(Bundle.find(model)) for model in wanted]
        self.specs = {rater.spec.name: rater.spec for rater in self._raters}
        if not wanted or len(self.specs) < len(wanted):
            names = [rater.spec.name for rater in self._raters]
            raise BundleError(f"give one or more models with different names, not {names}")
        self._include_declined = include_declined
        self._least_presence = min(spec.least_presence for spec in self.specs.values())
        self._detector = SpeechDetector()
        self._features = FeatureStreams([FRONT_END, *(s.front_end for s in self.specs.values())])
        self.reset(sample_rate)

    @property
    def offset_s(self) -> float:
        """The position of the last sample pushed, with gaps counted."""
        return self._origin_s + self._resampler.received / self.sample_rate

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
        for rater in self._raters:
            rater.reset()
        self._plan_hop()

    def _plan_hop(self) -> None:
        steps = min(rater.hop_steps - self._step % rater.hop_steps for rater in self._raters)
        self._samples_to_hop = steps * STEP_SAMPLES

    def _advance(self, samples: Floats) -> None:
        gate_frames, *model_frames = self._features.push(samples)
        self._detector.append(samples, gate_frames)
        for rater, frames in zip(self._raters, model_frames, strict=True):
            rater.append(frames)
        self._step += len(samples) // STEP_SAMPLES
        self._plan_hop()

    def _due(self) -> list[Rater]:
        return [rater for rater in self._raters if self._step % rater.hop_steps == 0]

    def _rate(self, raters: list[Rater], *, final: bool) -> list[Result]:
        speech = self._detector.detect(self._least_presence)
        offset_s = min(self._origin_s + self._step * STEP_SAMPLES / SAMPLE_RATE, self.offset_s)
        results = [rater.rate(speech, self._step, offset_s, final=final) for rater in raters]
        return [result for result in results if self._include_declined or result.reason is None]
