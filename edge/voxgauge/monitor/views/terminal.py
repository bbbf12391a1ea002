"""A live level, score and trend on a terminal."""

import threading
import time

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from voxgauge.messages import (
    Cleared,
    Health,
    InputLevel,
    Message,
    Score,
    SessionState,
    Summary,
    Trend,
)
from voxgauge.monitor.views.lines import describe_session, describe_summary, describe_trend
from voxgauge.system.text import printable

LEVEL_EVERY_S = 0.25
_QUIETEST_DBFS = -80.0
_SCORE_FADES_S = 3.0
_BAR_WIDTH = 24


class TerminalView:
    def __init__(self, live: Live, models: list[str]) -> None:
        self._live = live
        self._level_dbfs = _QUIETEST_DBFS
        self._scores: dict[str, tuple[Score, float] | None] = dict.fromkeys(models)
        self._notes = {"input": "", "session": "idle", "trend": ""}
        self._lock = threading.Lock()

    def receive(self, message: Message | Cleared) -> None:
        with self._lock:
            self._show(message)

    def _show(self, message: Message | Cleared) -> None:
        match message:
            case InputLevel():
                self._level_dbfs = max(message.level_dbfs, _QUIETEST_DBFS)
            case Score():
                self._scores[message.model] = message, time.monotonic()
                return  # It is drawn with the next level.
            case Summary() if type(message) is Summary:
                self._live.console.print(Text(describe_summary(message)))
            case Trend():
                self._notes["trend"] = describe_trend(message)
            case SessionState():
                self._notes["session"] = describe_session(message)
                self._notes["hearing loss"] = message.hearing_loss or ""
            case Health():
                state = "" if message.microphone == "unused" else f": {message.microphone}"
                self._notes["input"] = message.source + state
                if message.microphone != "listening":
                    self._level_dbfs = _QUIETEST_DBFS
            case _:
                return
        self._draw()

    def _draw(self) -> None:
        meters = Table.grid(padding=(0, 2))
        level = self._level_dbfs
        reading = f"{level:.0f} dBFS" if level > _QUIETEST_DBFS else "silence"
        meters.add_row("level", _bar(1 - level / _QUIETEST_DBFS, "cyan"), reading)
        for model, latest in self._scores.items():
            if latest is None:
                meters.add_row(model, _bar(0, "green"), "waiting for speech")
                continue
            score, shown_at = latest
            style = "bold" if time.monotonic() - shown_at < _SCORE_FADES_S else "dim"
            verdict = Text(printable(f"{score.score:.0f} {score.severity or ''}"), style)
            meters.add_row(model, _bar(score.score / 100, "green"), verdict)
            if (score.left, score.right) != (None, None):
                for side, ear in (("  left", score.left), ("  right", score.right)):
                    reading = "-" if ear is None else f"{ear:.0f}"
                    meters.add_row(side, _bar((ear or 0) / 100, "green"), Text(reading, style))
        view = Table.grid()
        view.add_row(meters)
        for name, note in self._notes.items():
            if note:
                view.add_row(Text(printable(f"{name}: {note}")))
        self._live.update(view, refresh=True)


def _bar(share: float, colour: str) -> ProgressBar:
    return ProgressBar(1, share, _BAR_WIDTH, complete_style=colour, finished_style=colour)
