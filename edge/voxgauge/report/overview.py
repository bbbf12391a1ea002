"""A period's first days beside its latest, and the changes of conditions that could mislead."""

from collections.abc import Sequence
from statistics import median

from msgspec import Struct

from voxgauge.trends import Period, Span
from voxgauge.trends.comparison import BASELINE_DAYS

_FEWEST_DAYS = 3
_NOTABLE_SNR_DB = 6.0
_NOTABLE_SHARE = 0.2
# Speech lost for these reasons may be the user's worst, or loudest.
_LOSSES = ("other_speaker", "too_noisy", "clipped")


class Overview(Struct, frozen=True, kw_only=True):
    """Each pair is the first days and the latest."""

    days: int  # At each end.
    measures: dict[str, tuple[float, float]]  # Medians over days.
    snr_change_db: float | None  # None unless it is notable.
    grown_losses: dict[str, tuple[float, float]]  # Shares of all speech heard, by reason.


def overview(period: Period) -> Overview | None:
    """None if there are too few days for two ends that do not overlap."""
    count = min(BASELINE_DAYS, len(period.days) // 2)
    if count < _FEWEST_DAYS:
        return None
    measures = {}
    for name in period.total.measures:
        # A vowel may be held only once a week, so each measure has days of its own.
        values = [value for day in period.days if (value := day.measures[name]) is not None]
        if each_end := min(count, len(values) // 2):
            measures[name] = median(values[:each_end]), median(values[-each_end:])
    first_snr, latest_snr = measures.get("snr_db", (0, 0))
    snr_change = latest_snr - first_snr
    losses = {
        reason: (_share(period.days[:count], reason), _share(period.days[-count:], reason))
        for reason in _LOSSES
    }
    return Overview(
        days=count,
        measures=measures,
        snr_change_db=snr_change if abs(snr_change) >= _NOTABLE_SNR_DB else None,
        grown_losses={
            reason: (first, latest)
            for reason, (first, latest) in losses.items()
            if latest - first >= _NOTABLE_SHARE
        },
    )


def _share(days: Sequence[Span], reason: str) -> float:
    heard_s = sum(day.speech_s + sum(day.left_out_s.values()) for day in days)
    return sum(day.left_out_s.get(reason, 0) for day in days) / heard_s if heard_s else 0.0
