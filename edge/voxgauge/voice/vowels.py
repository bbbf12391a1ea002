"""Finds held vowels: a voice that keeps its pitch and its spectrum for about a second or more."""

from dataclasses import dataclass, field

import numpy as np

from voxgauge.features import Floats
from voxgauge.voice.frames import BAND_EDGES_HZ, BANDS, FRAMES_PER_STEP, PERIODICITY, PITCH

# In steps of 64 ms. The vowels of very slow speech last up to 13.
SHORTEST_VOWEL = 15
_LONGEST_BREAK = 3
_QUIET_BEFORE = 6
# A step carries a sound on if it is this periodic, and its bands moved less than this.
LEAST_PERIODICITY = 0.45
_LARGEST_CHANGE_DB = 4.0
# A proven vowel may turn rough and fade, as long as it keeps its colour.
_ROUGHEST_PERIODICITY = 0.3
_LARGEST_FADE_DB = 15.0
_ADAPTATION = 0.1
# Bands this far under the strongest hold mostly noise, whose changes mean nothing.
_DEPTH = 10 ** (-30 / 10)

_PITCH_RANGE = 12 * np.log2([70, 340])
_EDGES = np.array(BAND_EDGES_HZ)
_LOG_CENTRES = np.log(_EDGES[1:] + _EDGES[:-1])
_UPPER = slice(BAND_EDGES_HZ.index(550), None)


@dataclass
class Vowel:
    """Its start and end are steps from the stream's start."""

    start: int
    end: int
    pitch: float
    levels: Floats = field(repr=False)  # Of its bands, lately.
    noise_power: float | None = None  # Just before it, if the stream holds that.

    def resembles(self, levels: Floats, periodicity: float) -> bool:
        change = levels - self.levels
        louder = change.mean()
        return bool(
            periodicity > _ROUGHEST_PERIODICITY
            and abs(louder) < _LARGEST_FADE_DB
            and np.abs(change - louder).mean() < _LARGEST_CHANGE_DB
        )


class VowelFinder:
    def __init__(self) -> None:
        self.vowels: list[Vowel] = []  # The recent ones.
        # Where a steady periodic sound began that is still going on, and may prove a vowel.
        self.steady_since: int | None = None
        self._held: Vowel | None = None

    @property
    def sounding(self) -> bool:
        return self._held is not None or self.steady_since is not None

    def follow(self, frames: Floats, new_steps: int, now: int) -> None:
        """`frames` end at step `now`, and reach two vowels' length behind the new steps."""
        steps = frames.reshape(-1, FRAMES_PER_STEP, frames.shape[1])
        levels, periodicities = _by_step(steps[-new_steps - 1 :])
        changes = (np.abs(levels[1:] - levels[:-1]).sum(axis=1) / levels.shape[1]).tolist()
        for index, change in enumerate(changes, 1):
            end, periodicity = now - new_steps + index, periodicities[index]
            if self._held:
                self._hold(self._held, end, levels[index], periodicity)
            elif periodicity <= LEAST_PERIODICITY:
                self.steady_since = None
            elif self.steady_since is None or change >= _LARGEST_CHANGE_DB:
                self.steady_since = end - 1
            elif end - self.steady_since >= SHORTEST_VOWEL:
                self._examine(steps[: len(steps) - (now - end)], end)
        self.vowels = [vowel for vowel in self.vowels if vowel.end > now - len(steps)]

    def _hold(self, vowel: Vowel, end: int, levels: Floats, periodicity: float) -> None:
        if vowel.resembles(levels, periodicity):
            vowel.end = end
            if periodicity > LEAST_PERIODICITY:
                vowel.levels += _ADAPTATION * (levels - vowel.levels)
        elif end - vowel.end > _LONGEST_BREAK:  # A tired voice cracks without ending.
            self._held = None

    def _examine(self, steps: Floats, end: int) -> None:
        settled = SHORTEST_VOWEL - 1  # The first step is the onset.
        pitch = _vowel_pitch(steps[-settled:].reshape(-1, steps.shape[2]))
        if pitch is None:
            return
        levels, periodicities = _by_step(steps)
        vowel = Vowel(end - SHORTEST_VOWEL, end, pitch, levels[-settled:].mean(axis=0))
        # A rough start was part of it too.
        earliest = max(end - len(steps), self.vowels[-1].end if self.vowels else 0)
        for step in range(vowel.start - 1, earliest - 1, -1):
            if vowel.start - step > _LONGEST_BREAK:
                break
            if vowel.resembles(levels[step - end], periodicities[step - end]):
                vowel.start = step
        onset = vowel.start - end - 2
        vowel.noise_power = _noise_power(steps[onset - _QUIET_BEFORE : onset])
        self.vowels.append(vowel)
        self._held, self.steady_since = vowel, None


def _by_step(steps: Floats) -> tuple[Floats, list[float]]:
    means = steps.sum(axis=1) / FRAMES_PER_STEP
    return _band_levels(means[:, BANDS]), means[:, PERIODICITY].tolist()


def _band_levels(bands: Floats) -> Floats:
    levels: Floats = 10 * np.log10(bands + (_DEPTH * bands.max(axis=1, keepdims=True) + 1e-20))
    return levels


def _noise_power(steps: Floats) -> float | None:
    power = steps[:, :, BANDS].sum(axis=2)
    heard = len(steps) == _QUIET_BEFORE and power.min() > 1e-15
    if heard and steps[:, :, PERIODICITY].mean() < LEAST_PERIODICITY:
        return float(np.median(power))
    return None


def _vowel_pitch(frames: Floats) -> float | None:
    """The pitch of these frames, if a person held a vowel through them."""
    levels = _band_levels(frames[:, BANDS])
    loudness = levels.mean(axis=1)
    if (levels - loudness[:, None]).std(axis=0).mean() > 2.2 or loudness.std() > 3:
        return None  # Speech, however slow, or a note that dies away.
    pitches = frames[:, PITCH]
    pitch = float(np.sort(pitches)[len(pitches) // 2])
    offsets = (pitches - pitch + 6) % 12 - 6  # A rough voice flips between octaves.
    near = np.sort(offsets[np.abs(offsets) < 1.5])
    wander = near[len(near) * 3 // 4] - near[len(near) // 4]
    shares = frames[:, BANDS].sum(axis=0) / frames[:, BANDS].sum()
    densities_db = 10 * np.log10(shares / np.diff(_EDGES) + 1e-30)
    bright = shares[_EDGES[:-1] >= 1500].sum() > 0.02
    is_vowel = (
        _PITCH_RANGE[0] < pitch < _PITCH_RANGE[1]  # Not a baby, a bird or a high instrument.
        and len(near) > 0.7 * len(pitches)
        and frames[:, PERIODICITY].mean() > 0.8
        and 0.07 < wander < 0.9  # In semitones. No voice is as steady as a machine or a trumpet.
        and shares[_UPPER].sum() > 0.001  # A hum or a tone has nothing up there,
        and _unevenness(densities_db, _UPPER) > 1.5  # but for the room's noise.
        and _unevenness(densities_db) > (5 if bright else 3)  # An engine's harmonics fall evenly.
    )
    return pitch if is_vowel else None


def _unevenness(densities_db: Floats, bands: slice = slice(None)) -> float:
    """How far formants take these bands from a straight slope, in dB."""
    line = np.polynomial.Polynomial.fit(_LOG_CENTRES[bands], densities_db[bands], 1)
    return float((densities_db[bands] - line(_LOG_CENTRES[bands])).std())
