"""The task of repeating "pa" or "pa-ta-ka": how fast, and how evenly."""

from itertools import pairwise

import numpy as np

from voxgauge.features import Floats
from voxgauge.tasks.contour import FRAME_S, SONORITY, decibels, hertz, pitch_path
from voxgauge.tasks.exercise import Exercise

_FEWEST = 3
# A dip parts two syllables if it is this share of the run's deep ones, within these limits.
_DIP_SHARE, _LEAST_DIP_DB, _MOST_DIP_DB = 0.4, 3.0, 10.0
_FAINTEST_DB, _FAINTEST_WHISPER_DB = 20.0, 10.0  # Under the loud syllables.
_NEAREST_SHARE = 0.4  # Of the usual interval.
_ONSET_DB = 8.0  # Under its own peak.
# In frames.
_SHORTEST_INTERVAL, _VOICE_REACH = 7, 3
# An interval this many times the usual one is a breath, and no unevenness.
_BREATH = 3.0


class SyllableMeter(Exercise):
    longest_break = 200  # A breath is part of the run.
    depth_db = 28.0

    def begun(self, frames: Floats, voiced: np.ndarray) -> int:
        return len(_onsets(decibels(frames[:, SONORITY]), voiced))

    def measure(self, frames: Floats, voiced: np.ndarray) -> dict[str, float] | None:
        onsets = _onsets(decibels(frames[:, SONORITY]), voiced)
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


def _onsets(levels: Floats, voiced: np.ndarray) -> list[float]:
    """Where each syllable's vowel begins, in frames."""
    if len(found := _peaks(levels, _LEAST_DIP_DB)) < _FEWEST:
        return []
    dips = [min(levels[a], levels[b]) - levels[a:b].min() for a, b in pairwise(found)]
    # A slow syllable wavers, and a fast one in a room hardly fades, so no one depth suits both.
    dip_db = np.clip(_DIP_SHARE * np.percentile(dips, 85), _LEAST_DIP_DB, _MOST_DIP_DB)
    if len(found := _peaks(levels, float(dip_db))) < _FEWEST:
        return []
    loud = np.sort(levels[found])[-_FEWEST]

    def is_syllable(peak: int) -> bool:
        near = voiced[max(peak - _VOICE_REACH, 0) : peak + _VOICE_REACH + 1]
        depth_db = _FAINTEST_DB if near.sum() >= _VOICE_REACH else _FAINTEST_WHISPER_DB
        if peak < _VOICE_REACH:  # The end of a syllable that the recording began in.
            depth_db = _FAINTEST_WHISPER_DB
        return bool(levels[peak] > loud - depth_db)

    if len(found := list(filter(is_syllable, found))) < _FEWEST:
        return []
    # A burst or a crack of the voice comes much sooner than the next syllable would.
    nearest = max(_NEAREST_SHARE * float(np.median(np.diff(found))), _SHORTEST_INTERVAL)
    onsets: list[float] = []
    for earlier, peak in pairwise([0, *found]):
        onset = _onset(levels, earlier, peak)
        if not onsets or onset - onsets[-1] >= nearest:
            onsets.append(onset)
    return onsets


def _onset(levels: Floats, earlier_peak: int, peak: int) -> float:
    valley = earlier_peak + int(levels[earlier_peak : peak + 1].argmin()) if earlier_peak else 0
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
