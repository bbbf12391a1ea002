"""A live level, score and trend on a terminal."""

import math
import time

import numpy as np
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from voxgauge.messages import Health, Message, Score, SessionState, Summary, Trend
from voxgauge.monitor.views.lines import describe_session, describe_summary, describe_trend
from voxgauge.system.text import printable

_QUIETEST_DBFS = -80.0
_SCORE_FADES_S = 3.0
_BAR_WIDTH = 24


class TerminalView:
    interval_s = 0.25

    def __init__(self, live: Live, models: list[str]) -> None:
        self._live = live
        self._level_dbfs = _QUIETEST_DBFS
        self._scores: dict[str, tuple[Score, float] | None] = dict.fromkeys(models)
        self._notes = {"input": "", "session": "idle", "trend": ""}
        self._draw_at = 0.0

    def hear(self, samples: np.ndarray) -> None:
        if time.monotonic() < self._draw_at:
            return
        if len(samples):
            full_scale = 1 if samples.dtype.kind == "f" else -np.iinfo(samples.dtype).min
            power = max(float(channel.var()) for channel in samples.T) / full_scale**2
            self._level_dbfs = max(10 * math.log10(power or 1e-30), _QUIETEST_DBFS)
        self._draw()

    def show(self, message: Message) -> None:
        match message:
            case Score():
                self._scores[message.model] = message, time.monotonic()
                return  # `hear` draws it next.
            case Summary():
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
        self._draw()

    def _draw(self) -> None:
        self._draw_at = time.monotonic() + self.interval_s / 2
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
