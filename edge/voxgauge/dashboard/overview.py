"""The little that the overview needs of each device's messages, so that a thousand load quickly."""

from collections.abc import Callable
from typing import Any

import msgspec

from voxgauge.measures import MEASURES
from voxgauge.messages import Trend
from voxgauge.report import wording

_Data = dict[str, Any]


def _fields(*names: str) -> Callable[[_Data], _Data]:
    return lambda data: {name: data[name] for name in names if name in data}


def _trend(data: _Data) -> _Data:
    try:
        trend = msgspec.convert(data, Trend)
    except msgspec.ValidationError:
        return {"verdict": "? Cannot be read"}
    worse = [
        f"{MEASURES[each.measure].label} is {each.direction}"
        for each in trend.measures
        if each.measure in MEASURES and wording.tone(each.direction, each.measure) == "declining"
    ]
    return _fields("direction", "doubt", "score", "change", "days_needed", "last_speech")(data) | {
        "verdict": wording.verdict(trend.direction, trend.doubt),
        "worse": list(dict.fromkeys(worse)),
    }


def _practice(data: _Data) -> _Data:
    homework = data.get("homework")
    today = _fields("day", "shipped", "share_done")(homework) if isinstance(homework, dict) else {}
    return _fields("week")(data) | {"homework": today}


BRIEFS: dict[str, Callable[[Any], Any]] = {
    "status": str,
    "health": _fields("time", "microphone", "models", "model_kinds", "store_error"),
    "session": _fields("id", "state"),
    "trend": _trend,
    "practice": _practice,
}
