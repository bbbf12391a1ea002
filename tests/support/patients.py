"""What the devices of a therapist's patients leave on a broker, at a real monitor's size."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import asdict
from paho.mqtt import publish

from support.records import session
from voxgauge.messages import Health, Practice, SessionResult, SessionState, Trend, encode, topic_of
from voxgauge.messages.practice import HomeworkDay
from voxgauge.messages.trend import MeasureTrend
from voxgauge.practice import SHIPPED_PLAN, steps_for

LOUDNESS_FALLING = MeasureTrend(
    task="vowel",
    basis="practice",
    measure="level_db_spl",
    direction="falling",
    doubt=None,
    recent=62.0,
    baseline=68.0,
    change=-6.0,
    threshold=3.0,
)


def health(time, microphone="listening", kind="speech"):
    counts = dict.fromkeys(["lag_s", "dropped_s", "outbox_depth", "first_seq", "last_seq"], 0)
    return Health(
        time=time,
        source="USB",
        microphone=microphone,
        muted=False,
        unscored_s={},
        store_id="a",
        store_error=None,
        clock_synced=True,
        backend="cpu",
        versions={},
        models={"cnn": "1"},
        model_kinds={"cnn": kind},
        **counts,
    )


def state(name="idle", id=None):
    time = datetime.now(UTC)
    return SessionState(
        time=time, id=id, action=None, state=name, session=None, label=None, offset_s=0
    )


def packet(device, message):
    return f"voxgauge/{device}/{topic_of(message)}", encode(message, device), 1, True


def patient(device, *, status="online", unseen_days=0, week=(1,) * 7, kind="speech", **trend):
    """Its retained messages. `trend` holds fields of the trend."""
    seen = datetime.now(UTC) - timedelta(unseen_days)
    day = seen.astimezone().date()
    usual = {"direction": "stable", "score": 70.0, "change": 1.0, "last_speech": seen}
    homework = HomeworkDay(day=day, shipped=False, steps=(), share_done=week[-1], complete=False)
    steps = tuple(steps_for(SHIPPED_PLAN, day))
    messages = [
        health(seen, kind=kind),
        state(),
        Trend(time=seen, model="cnn", **usual | trend),
        Practice(time=seen, plan=SHIPPED_PLAN, steps=steps, homework=homework, week=week),
        SessionResult(**asdict(session(0))),
    ]
    return [(f"voxgauge/{device}/status", status, 1, True), *(packet(device, m) for m in messages)]


def leave_on(port, *packets):
    publish.multiple([each for some in packets for each in some], "127.0.0.1", port)
