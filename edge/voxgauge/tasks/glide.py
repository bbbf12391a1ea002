"""The task of sliding the pitch up or down: the lowest and highest notes reached."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxgauge.features import Floats
from voxgauge.tasks.contour import hertz, pitch_path, runs
from voxgauge.tasks.exercise import Exercise
from voxgauge.tasks.sustained import is_hum, restlessness_db

# In frames.
_SHORTEST, _SHORTEST_PIECE = 50, 12
_LARGEST_STEP_SEMITONES = 1.0
_LEAST_SMOOTH_SHARE = 0.6
# The shorter a sound, the steadier it must be not to pass for a word.
_LENGTHS, _MOST_RESTLESS_DB = (50, 200), (2.0, 5.0)
_WIDER_THAN_A_WORD_SEMITONES = 10.0
_OCTAVE_WITHIN_SEMITONES = 1.5


class GlideMeter(Exercise):
    longest_break = 25  # The voice may break between its registers.
    depth_db = 35.0

    def measure(self, frames: Floats, voiced: np.ndarray) -> dict[str, float] | None:
        if len(frames) < _SHORTEST or voiced.sum() < _SHORTEST_PIECE:
            return None
        path = np.full(len(frames), np.nan, np.float32)
        path[voiced] = pitch_path(frames[voiced])
        smooth = runs(np.abs(np.diff(path)) < _LARGEST_STEP_SEMITONES)
        pieces = [path[start : end + 1] for start, end in smooth if end - start >= _SHORTEST_PIECE]
        if sum(map(len, pieces)) < _LEAST_SMOOTH_SHARE * len(frames):
            return None
        pitches = np.concatenate([_median_of_three(each) for each in _rejoined(pieces)])
        # In a quick glide the spectrum moves as in talk, but the pitch never breaks.
        unbroken = len(pieces) == 1 and np.ptp(pitches) > _WIDER_THAN_A_WORD_SEMITONES
        limit_db = np.interp(len(frames), _LENGTHS, _MOST_RESTLESS_DB)
        if (restlessness_db(frames) > limit_db and not unbroken) or is_hum(frames, pitches):
            return None
        return {
            "repetitions": 1,
            "pitch_hz": hertz(float(np.median(pitches))),
            "pitch_low_hz": hertz(pitches.min()),
            "pitch_high_hz": hertz(pitches.max()),
        }


def _rejoined(pieces: list[Floats]) -> list[Floats]:
    """A rough voice flips by an octave, which is no note reached. The longest piece is trusted."""
    joined = pieces[:1]
    shifts = [0.0]
    for piece in pieces[1:]:
        leap = float(piece[0] - joined[-1][-1])
        octaves = 12 * round(leap / 12)
        shifts.append(octaves if abs(leap - octaves) < _OCTAVE_WITHIN_SEMITONES else shifts[-1])
        joined.append(piece - shifts[-1])
    trusted = shifts[int(np.argmax([len(piece) for piece in pieces]))]
    return [piece + trusted for piece in joined]


def _median_of_three(pitches: Floats) -> Floats:
    medians: Floats = np.median(sliding_window_view(pitches, 3), axis=1)
    return medians
