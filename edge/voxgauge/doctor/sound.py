"""Whether speech arrives loud enough, clear of the noise, and unclipped."""

from statistics import median

from msgspec import Struct

from voxgauge.doctor.finding import Finding
from voxgauge.features import Floats
from voxgauge.gate.tracker import LOWEST_SNR_DB
from voxgauge.results import Result

_ENOUGH_WINDOWS = 8
_QUIET_DBFS = -50.0
_LOUD_DBFS = -10.0  # The peaks of speech are some 12 dB above its level.
_COMFORTABLE_SNR_DB = LOWEST_SNR_DB + 6
_TOLERATED_CLIPPED_SHARE = 0.25
_GAIN = "the capture gain (alsamixer, F6 for the card, F4, then sudo alsactl store)"


class Window(Struct, frozen=True):
    """What a `Result` shares with a `score` or an `unscored` message."""

    level_dbfs: float | None = None
    snr_db: float | None = None
    reason: str | None = None


class SpeechSample:
    """A collector for `Scorer.collect`, which a running monitor's messages can fill too."""

    problem: str | None = None

    def __init__(self) -> None:
        self.windows: list[Window] = []
        self.only_zeros = True
        self.listened = False

    @property
    def progress(self) -> float:
        return min(len(self.windows) / _ENOUGH_WINDOWS, 1.0)

    def hear(self, result: Result, counted: Floats, hop: Floats) -> None:
        self.listened, self.only_zeros = True, self.only_zeros and not (hop != hop[:1]).any()
        self.add(Window(result.level_dbfs, result.snr_db, result.reason))

    def add(self, window: Window) -> None:
        if window.level_dbfs is not None:
            self.windows.append(window)


def judge_level(sample: SpeechSample) -> Finding:
    if not sample.listened:
        return Finding("level", "skipped", "nothing to listen to")
    if not sample.windows:
        fix = f"Speak while doctor listens, as the enrolled user if any, or raise {_GAIN}."
        return Finding("level", "warning", "heard no speech", fix)
    level = _level_dbfs(sample)
    ratios = [each.snr_db for each in sample.windows if each.snr_db is not None]
    detail = f"speech at {level:.0f} dBFS"
    if ratios:
        detail += f", {(snr_db := median(ratios)):.0f} dB above the noise"
        if snr_db < _COMFORTABLE_SNR_DB:
            fix = "Move the microphone closer to the mouth, and away from fans and loudspeakers."
            return Finding("level", "failed" if snr_db < LOWEST_SNR_DB else "warning", detail, fix)
    if level < _QUIET_DBFS:
        fix = f"Move the microphone closer, or raise {_GAIN}."
        return Finding("level", "warning", f"{detail}, which is faint", fix)
    return Finding("level", "ok", detail)


def judge_clipping(sample: SpeechSample) -> Finding:
    if not sample.windows:
        return Finding("clipping", "skipped", "it needs speech")
    fix = f"Lower {_GAIN}, or move the microphone further away."
    share = sum(each.reason == "clipped" for each in sample.windows) / len(sample.windows)
    if share:
        detail = f"{share:.0%} of the speech is clipped, and gets no score"
        mostly = share > _TOLERATED_CLIPPED_SHARE
        return Finding("clipping", "failed" if mostly else "warning", detail, fix)
    if _level_dbfs(sample) > _LOUD_DBFS:
        return Finding("clipping", "warning", "the speech is loud enough to lose its peaks", fix)
    return Finding("clipping", "ok", "none")


def _level_dbfs(sample: SpeechSample) -> float:
    return median(each.level_dbfs for each in sample.windows if each.level_dbfs is not None)
