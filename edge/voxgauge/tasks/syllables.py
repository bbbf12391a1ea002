"""The task of repeating "pa" or "pa-ta-ka": how fast, and how evenly."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxgauge.features import Floats
from voxgauge.tasks.contour import (
    FRAME_S,
    PERIODICITY,
    SONORITY,
    VOICED,
    decibels,
    hertz,
    pitch_path,
)
from voxgauge.tasks.exercise import Exercise

_FEWEST = 3
_LEAST_VOICED_SHARE = 0.3  # Of the syllables. Ticks and knocks have none.
# A dip parts two syllables if it is this share of the run's deep ones, within these limits.
_DIP_SHARE, _LEAST_DIP_DB, _MOST_DIP_DB = 0.4, 3.0, 10.0
_FAINTEST_DB, _FAINTEST_WHISPER_DB = 20.0, 10.0  # Under the loud syllables.
_MOST_FADED_DB, _NEIGHBOURS = 32.0, 2
_NEAREST_SHARE = 0.4  # Of the usual interval.
_ONSET_DB = 8.0  # Under its own peak.
# In frames.
_SHORTEST_INTERVAL, _VOICE_REACH, _BURST_LEAD = 7, 3, 11
# An interval this many times the usual one is a breath, and no unevenness.
_BREATH = 3.0


class SyllableMeter(Exercise):
    longest_break = 200  # A breath is part of the run.
    depth_db = 28.0

    def begun(self, frames: Floats, voiced: np.ndarray) -> int:
        return len(_onsets(frames, voiced))

    def measure(self, frames: Floats, voiced: np.ndarray) -> dict[str, float] | None:
        onsets = _onsets(frames, voiced)
        if len(onsets) < _FEWEST:
            return None
        intervals = np.diff(onsets) * FRAME_S
        unbroken = intervals[intervals < _BREATH * np.median(intervals)]
        return {
            "repetitions": len(onsets),
            "pitch_hz": hertz(float(np.median(pitch_path(frames[voiced])))),
            "repetitions_per_s": float(1 / intervals.mean()),
            "repetition_cv": float(unbroken.std() / unbroken.mean()),
        }


def _onsets(frames: Floats, voiced: np.ndarray) -> list[float]:
    """Where each syllable's vowel begins, in frames."""
    levels = decibels(frames[:, SONORITY])
    if len(found := _peaks(levels, _LEAST_DIP_DB)) < _FEWEST:
        return []
    dips = [min(levels[a], levels[b]) - levels[a:b].min() for a, b in pairwise(found)]
    # A slow syllable wavers, and a fast one in a room hardly fades, so no one depth suits both.
    dip_db = np.clip(_DIP_SHARE * np.percentile(dips, 85), _LEAST_DIP_DB, _MOST_DIP_DB)
    if len(found := _peaks(levels, float(dip_db))) < _FEWEST:
        return []
    vowel = voiced & (frames[:, PERIODICITY] > VOICED)
    if not len(kept := _syllables_among(found, levels, vowel)):
        return []
    # A burst or a crack of the voice is much closer to its syllable than the next one is.
    usual = float(np.median(np.diff(np.array(found)[kept])))
    nearest = max(_NEAREST_SHARE * usual, _SHORTEST_INTERVAL)
    onsets: list[float] = []
    for index in kept:
        onset = _onset(levels, found[index - 1] if index else 0, found[index])
        if not onsets or onset - onsets[-1] >= nearest:
            onsets.append(onset)
    return onsets


def _syllables_among(found: list[int], levels: Floats, vowel: np.ndarray) -> np.ndarray:
    """The places in `found` of the peaks that are no breath, burst or noise."""
    near = np.convolve(vowel, np.ones(2 * _VOICE_REACH + 1), "same")[found]
    # A peak at the very start is the end of a syllable that the recording began in.
    has_voice = (near >= _VOICE_REACH) & (np.array(found) >= _VOICE_REACH)
    depths = np.sort(levels[found])[-_FEWEST] - levels[found]
    # The voice may fade through a long run, so a syllable is also compared with its neighbours.
    nearby = sliding_window_view(np.pad(depths, _NEIGHBOURS, "edge"), 2 * _NEIGHBOURS + 1)
    faded = (depths - nearby.min(axis=1) < _FAINTEST_WHISPER_DB) & (depths < _MOST_FADED_DB)
    is_loud = depths < np.where(has_voice, _FAINTEST_DB, _FAINTEST_WHISPER_DB)
    is_burst = ~has_voice & (np.diff(found, append=len(levels) + _BURST_LEAD) < _BURST_LEAD)
    kept = np.flatnonzero((is_loud | (faded & has_voice)) & ~is_burst)
    if len(kept) < _FEWEST or has_voice[kept].mean() < _LEAST_VOICED_SHARE:
        return kept[:0]
    return kept


def _onset(levels: Floats, earlier_peak: int, peak: int) -> float:
    valley = earlier_peak + int(levels[earlier_peak : peak + 1].argmin())
    rise = levels[valley : peak + 1]
    crossed = rise[-1] - (min(_ONSET_DB, (rise[-1] - rise[0]) / 2) if valley else _ONSET_DB)
    above = int(np.argmax(rise >= crossed))
    if not above:
        return valley
    return valley + above - float((rise[above] - crossed) / (rise[above] - rise[above - 1]))


def _peaks(levels: Floats, dip_db: float) -> list[int]:
    """The highest frame between each two dips."""
    found, rising, extreme, place = [], True, -np.inf, 0
    for index, level in enumerate(levels.tolist()):
        if (level > extreme) == rising:
            extreme, place = level, index
        elif abs(level - extreme) > dip_db:
            if rising:
                found.append(place)
            rising, extreme, place = not rising, level, index
    return [*found, place] if rising else found
