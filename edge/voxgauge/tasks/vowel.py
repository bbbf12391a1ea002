"""The task of holding "ah": how long, how loud, and how clear the voice is."""

import numpy as np

from voxgauge.features import Floats
from voxgauge.tasks import contour
from voxgauge.tasks.contour import FRAME_S, PERIODICITY, WIDTH, hertz, pitch_path
from voxgauge.tasks.exercise import Exercise
from voxgauge.tasks.sustained import is_hum, restlessness_db
from voxgauge.tasks.voice_quality import cepstral_prominence, harmonicity

_CPP, _HNR = WIDTH, WIDTH + 1
_SHORTEST = 50  # Frames.
_LEAST_VOICED_SHARE = 0.5
# The shorter a sound, the steadier it must be not to pass for a word.
_LENGTHS, _MOST_RESTLESS_DB = (50, 150), (1.5, 3.5)
# A tremor moves the loudness as talk does, but talk is not voiced throughout for this long.
_TREMOR_LENGTH, _TREMOR_VOICED_SHARE = 300, 0.92
_ON_ONE_NOTE_SHARE = 0.8


class VowelMeter(Exercise):
    longest_break = 25  # A tired voice cracks without ending.
    depth_db = 28.0

    def analyse(self, rows: Floats) -> Floats:
        frames = contour.analyse(rows)
        quality = np.zeros((len(rows), 2), np.float32)
        if (periodic := frames[:, PERIODICITY] > contour.ROUGHEST).any():
            quality[periodic, 0] = cepstral_prominence(rows[periodic])
            quality[periodic, 1] = harmonicity(rows[periodic])
        return np.hstack([frames, quality])

    def measure(self, frames: Floats, voiced: np.ndarray) -> dict[str, float] | None:
        if len(frames) < _SHORTEST or voiced.mean() < _LEAST_VOICED_SHARE:
            return None
        pitches = pitch_path(frames[voiced])
        limit_db = float(np.interp(len(frames), _LENGTHS, _MOST_RESTLESS_DB))
        on_one_note = np.mean(np.abs(pitches - np.median(pitches)) < 1) > _ON_ONE_NOTE_SHARE
        long = len(frames) >= (_LENGTHS[1] if on_one_note else _TREMOR_LENGTH)
        unbroken = bool(long and voiced.mean() >= _TREMOR_VOICED_SHARE)
        if restlessness_db(frames, colour_only=unbroken) > limit_db or is_hum(frames, pitches):
            return None
        return {
            "repetitions": 1,
            "longest_vowel_s": len(frames) * FRAME_S,
            "pitch_hz": hertz(float(np.median(pitches))),
            "cpps_db": float(frames[voiced, _CPP].mean()),
            "hnr_db": float(frames[voiced, _HNR].mean()),
        }
