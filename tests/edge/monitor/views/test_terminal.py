import io
import re

from rich.console import Console
from rich.live import Live
from support.records import EPOCH

from voxgauge.messages import InputLevel, Score, SessionState, Trend
from voxgauge.monitor.views.terminal import TerminalView


def test_it_shows_level_score_and_trend_and_labels_stay_text():
    screen = io.StringIO()
    with Live(console=Console(file=screen, width=100), auto_refresh=False) as live:
        view = TerminalView(live, ["cnn", "lstm", "hearing"])
        view.receive(InputLevel(time=EPOCH, level_dbfs=-20))
        measures = {"severity": "mild", "probabilities": None, "level_dbfs": -20}
        view.receive(Score(time=EPOCH, model="cnn", offset_s=1, score=71.2, **measures))
        ears = {"severity": None, "probabilities": None, "left": 37, "right": 58}
        view.receive(Score(time=EPOCH, model="hearing", offset_s=1, score=58, **ears))
        view.receive(Trend(time=EPOCH, model="cnn", direction="improving", change=8, baseline=60))
        session = {"id": None, "action": None, "session": "a", "offset_s": 1}
        view.receive(SessionState(time=EPOCH, state="active", label="[/red]\x1b[2J", **session))
    for text in ("-20 dBFS", "71 mild", "waiting for speech", "improving, +8", r"[/red]\x1b[2J"):
        assert text in screen.getvalue()
    assert re.search(r"left .* 37.*\n *right .* 58", screen.getvalue())
