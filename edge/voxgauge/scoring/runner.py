"""Feeds a model's network the frames it has not seen, and only when a score is wanted."""

import numpy as np
from numpy.typing import NDArray

from voxgauge.features import STEP_SAMPLES, Floats, extract
from voxgauge.features.recent_rows import RecentRows
from voxgauge.models.bundle import Bundle

# An utterance is first scored at most this long after it began.
_LONGEST_CATCH_UP_SAMPLES = 48 * STEP_SAMPLES


class Runner:
    """Silence costs no inference: a streaming network catches up when speech returns."""

    def __init__(self, bundle: Bundle) -> None:
        self.spec = spec = bundle.spec
        if spec.context == "descriptors":
            from voxgauge.descriptors import probe_row  # Only such a model pays for the import.

            self._network = bundle.load(probe_row())
        else:
            self._network = bundle.load()
        step = self._network.step_frames
        kept = spec.context_frames
        if spec.context == "utterance":
            kept = _LONGEST_CATCH_UP_SAMPLES // spec.front_end.hop_samples
        self._kept = -(-kept // step) * step
        self.kept_samples = self._kept * spec.front_end.hop_samples
        self._silence = extract(np.zeros(self.kept_samples, np.float32), spec.front_end)
        self.reset()

    def reset(self) -> None:
        self._frames = RecentRows(self._silence)
        self._unseen = self._kept
        self._utterance_frames = 0

    def append(self, frames: Floats) -> None:
        self._frames.append(frames)
        self._unseen += len(frames)

    def run_described(self, window: Floats, spoken: NDArray[np.bool_]) -> dict[str, Floats]:
        """The outputs of a `descriptors` model, given a row of samples and a flag for each step."""
        from voxgauge.descriptors import describe, latest_speech

        return self._network.step(describe(latest_speech(window, spoken))[None])

    def run(self, utterance_samples: int) -> dict[str, Floats]:
        """The outputs at the newest frame, in an utterance that began so many samples ago."""
        spec, step = self.spec, self._network.step_frames
        wanted = min(self._unseen, self._kept)
        restart = self._unseen >= self._kept
        if spec.context == "utterance":
            age = utterance_samples // spec.front_end.hop_samples
            if restart or age <= self._unseen or self._utterance_frames >= spec.context_frames:
                restart, wanted, self._utterance_frames = True, min(age, self._kept), 0
            self._utterance_frames += wanted
        if restart:
            self._network.reset()
        frames = self._frames.last(-(-wanted // step) * step)
        for start in range(0, len(frames), step):
            outputs = self._network.step(frames[start : start + step])
        self._unseen = 0
        return outputs
