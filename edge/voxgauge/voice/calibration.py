"""Ties a microphone's dBFS to the reading of a sound level meter that hears the same sound."""

import math
from datetime import UTC, datetime

import numpy as np

from voxgauge.errors import AudioError, SettingsError
from voxgauge.features import Floats
from voxgauge.profile import Calibration
from voxgauge.results import Result
from voxgauge.voice.frames import STEP_S

WANTED_S = 5.0
LEAST_S = 1.5
LOWEST_DB_SPL, HIGHEST_DB_SPL = 30.0, 130.0
_QUIETEST_POWER = 10 ** (-80 / 10)
_FULL_SCALE = 0.99
_CLIPPED_SHARE = 0.001
_STEADY_WITHIN_DB = 6.0


class Calibrator:
    """A collector for `Scorer.collect`.

    It measures speech or a held vowel. With `steady` it measures whatever sounds, such as a
    calibrator's tone or noise from a loudspeaker, which must be on before it starts.
    """

    def __init__(self, *, steady: bool = False) -> None:
        self._steady = steady
        self._powers: list[float] = []
        self.problem: str | None = None

    @property
    def progress(self) -> float:
        return min(len(self._powers) * STEP_S / WANTED_S, 1.0)

    def hear(self, result: Result, counted: Floats, hop: Floats) -> None:
        steps = hop if self._steady else counted
        if not len(steps):
            return
        if np.mean(np.abs(steps) > _FULL_SCALE) > _CLIPPED_SHARE or result.reason == "clipped":
            self.problem = "the microphone's gain is too high"
        elif result.reason == "too_noisy" and not self._steady:
            self.problem = "the room is too noisy"
        else:
            self.problem = None
            powers = np.square(steps).mean(axis=1)
            self._powers += powers[powers > _QUIETEST_POWER].tolist()

    def level_dbfs(self) -> float:
        """Raises AudioError if what was heard cannot be used."""
        if (heard_s := len(self._powers) * STEP_S) < LEAST_S:
            sound = "sound" if self._steady else "voice (a tone or noise needs --steady)"
            raise AudioError(
                f"heard {heard_s:.1f} s of {sound}, and calibrating needs {LEAST_S:g} s"
                + (f": {self.problem}" if self.problem else "")
            )
        low, high = 10 * np.log10(np.percentile(self._powers, [10, 90]))
        if self._steady and high - low > _STEADY_WITHIN_DB:
            raise AudioError(f"the sound is not steady: its level moved by {high - low:.0f} dB")
        return 10 * math.log10(np.mean(self._powers))

    def finish(self, db_spl: float, *, microphone: str) -> Calibration:
        """`db_spl` is what the meter showed. After a refused reading, it can be called again."""
        check_reading(db_spl)
        offset_db = db_spl - self.level_dbfs()
        return Calibration(microphone=microphone, offset_db=offset_db, created=datetime.now(UTC))


def check_reading(db_spl: float) -> None:
    if not LOWEST_DB_SPL <= db_spl <= HIGHEST_DB_SPL:
        raise SettingsError(
            f"a reading of {db_spl:g} dB SPL is outside {LOWEST_DB_SPL:g} to {HIGHEST_DB_SPL:g}"
        )
