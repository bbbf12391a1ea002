"""The voice measures of a recording, a minute or a session."""

import math

from voxgauge.results import Result, VoiceMeasures

__all__ = ["MeasureTally", "VoiceMeasures"]


class MeasureTally:
    """Covers unscored speech too, since a low SNR is what explains `too_noisy`."""

    def __init__(self) -> None:
        self._speech_s = 0.0
        self._energy = 0.0
        self._snr_db = 0.0

    def add(self, result: Result) -> None:
        if result.level_dbfs is not None and result.snr_db is not None:
            self._speech_s += result.speech_s
            self._energy += 10 ** (result.level_dbfs / 10) * result.speech_s
            self._snr_db += result.snr_db * result.speech_s

    def measures(self) -> VoiceMeasures:
        if not self._speech_s:
            return VoiceMeasures()
        return VoiceMeasures(
            level_dbfs=10 * math.log10(self._energy / self._speech_s),
            snr_db=self._snr_db / self._speech_s,
        )
