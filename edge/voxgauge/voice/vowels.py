"""Finds held vowels: a voice that keeps its pitch and its spectrum for about a second or more."""

from dataclasses import dataclass

import numpy as np

from voxgauge.features import Floats
from voxgauge.voice.frames import BAND_EDGES_HZ, BANDS, FRAMES_PER_STEP, PERIODICITY, PITCH

# In steps of 64 ms. The vowels of very slow speech last up to 13.
SHORTEST_VOWEL = 15
_LONGEST_BREAK = 2
_QUIET_BEFORE = 6
# A step carries a sound on if it is this periodic, and its bands moved less than this.
LEAST_PERIODICITY = 0.45
_LARGEST_CHANGE_DB = 4.0
# Bands this far under the strongest hold mostly noise, whose changes mean nothing.
_DEPTH = 10 ** (-30 / 10)

_PITCH_RANGE = 12 * np.log2([70, 340])
_EDGES = np.array(BAND_EDGES_HZ)
_TILT = np.column_stack([np.ones(len(_EDGES) - 1), np.log(_EDGES[1:] + _EDGES[:-1])])
_LESS_TILT = np.eye(len(_TILT)) - _TILT @ np.linalg.pinv(_TILT)


@dataclass
class Sound:
    """A stretch of steady periodic sound, in steps from the stream's start."""

    start: int
    end: int
    # Set once it has proved to be a vowel.
    pitch: float | None = None
    noise_power: float | None = None  # Just before it, if the stream holds that.


class VowelFinder:
    def __init__(self) -> None:
        self.sound: Sound | None = None  # Still going on, vowel or not.
        self.vowels: list[Sound] = []  # The recent ones.

    def follow(self, frames: Floats, new_steps: int, now: int) -> None:
        """`frames` end at step `now`, and reach two vowels' length behind the new steps."""
        steps = frames.reshape(-1, FRAMES_PER_STEP, frames.shape[1])
        sums = steps[-new_steps - 1 :].sum(axis=1)
        levels = _band_levels(sums[:, BANDS])
        changes = np.abs(levels[1:] - levels[:-1]).sum(axis=1) / levels.shape[1]
        periodicities = sums[1:, PERIODICITY] / FRAMES_PER_STEP
        ends = range(now - new_steps + 1, now + 1)
        for end, periodicity, change in zip(
            ends, periodicities.tolist(), changes.tolist(), strict=True
        ):
            sound = self._extend(end, periodicity > LEAST_PERIODICITY, change < _LARGEST_CHANGE_DB)
            if sound and sound.pitch is None and end - sound.start >= SHORTEST_VOWEL:
                self._examine(sound, steps[: len(steps) - (now - end)])
        self.vowels = [vowel for vowel in self.vowels if vowel.end > now - len(steps)]

    def _extend(self, end: int, periodic: bool, steady: bool) -> Sound | None:
        """The sound that the step ending at `end` belongs to."""
        sound = self.sound
        if sound and periodic and steady:
            sound.end = end
            return sound
        # A tired voice cracks without ending, but only a proven vowel is allowed that.
        if not sound or sound.pitch is None or end - sound.end > _LONGEST_BREAK:
            self.sound = Sound(end - 1, end) if periodic else None
        return None

    def _examine(self, sound: Sound, steps: Floats) -> None:
        # The first step is the onset.
        sound.pitch = _vowel_pitch(steps[1 - SHORTEST_VOWEL :].reshape(-1, steps.shape[2]))
        if sound.pitch is None:
            return
        # A vowel takes a moment to settle, but what came long before was something else.
        sound.start = max(sound.start, sound.end - SHORTEST_VOWEL - _QUIET_BEFORE)
        self.vowels.append(sound)
        onset = sound.start - sound.end - 2
        before = steps[onset - _QUIET_BEFORE : onset]
        power = before[:, :, BANDS].sum(axis=2)
        if power.min() > 1e-15 and before[:, :, PERIODICITY].mean() < LEAST_PERIODICITY:
            sound.noise_power = float(np.median(power))


def _band_levels(bands: Floats) -> Floats:
    levels: Floats = 10 * np.log10(bands + _DEPTH * bands.max(axis=1, keepdims=True) + 1e-20)
    return levels


def _vowel_pitch(frames: Floats) -> float | None:
    """The pitch of these frames, if a person held a vowel through them."""
    levels = _band_levels(frames[:, BANDS])
    loudness = levels.mean(axis=1)
    if (levels - loudness[:, None]).std(axis=0).mean() > 2.5 or loudness.std() > 4:
        return None  # Speech, however slow, or a note that dies away.
    pitches = frames[:, PITCH]
    pitch = float(np.sort(pitches)[len(pitches) // 2])
    near = np.sort(pitches[np.abs(pitches - pitch) < 1.5])
    spectrum = frames[:, BANDS].mean(axis=0)
    formants = _LESS_TILT @ (10 * np.log10(spectrum / np.diff(_EDGES)))
    is_vowel = (
        _PITCH_RANGE[0] < pitch < _PITCH_RANGE[1]  # Not a baby, a bird or a high instrument.
        and len(near) > 0.7 * len(pitches)
        and frames[:, PERIODICITY].mean() > 0.7
        and near[len(near) * 3 // 4] - near[len(near) // 4] > 0.07  # No voice is that steady.
        and spectrum[2:].sum() > 0.003 * spectrum.sum()  # A tone or a hum has nothing up there.
        and formants.std() > 3  # An engine's harmonics fall evenly.
    )
    return pitch if is_vowel else None
