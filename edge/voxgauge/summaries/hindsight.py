"""Applies to a recording's earlier minutes what only the whole of it shows."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from voxgauge.messages import Summary
from voxgauge.results import Outcome, VoiceMeasures
from voxgauge.scoring.verdict import Verdict, conclude


def revised(minutes: Iterable[Summary], outcome: Outcome | None) -> list[Summary]:
    """Those that a second or a strange voice changes."""
    if outcome is None or not (outcome.reason or outcome.unfamiliar_voice):
        return []
    return [_revised(minute, outcome) for minute in minutes if minute.method is None]


def _revised(minute: Summary, outcome: Outcome) -> Summary:
    def fields_of(kind: type[Struct]) -> dict[str, Any]:
        return {name: getattr(minute, name) for name in kind.__struct_fields__}

    verdict, measures = Verdict(**fields_of(Verdict)), VoiceMeasures(**fields_of(VoiceMeasures))
    kinds = {} if outcome.reason else minute.kinds
    return replace(minute, kinds=kinds, **conclude(verdict, measures, outcome))
