from datetime import UTC, datetime, timedelta

from voxgauge.messages import Summary
from voxgauge.models.spec import Scale
from voxgauge.results import Share
from voxgauge.scoring.verdict import Tally
from voxgauge.store import Origin

EPOCH = datetime(2025, 3, 1, 12, tzinfo=UTC)
MICROPHONE = Origin(microphone="USB")
IMPORT = Origin(microphone="file", recording="a")


def time_at(offset_s):
    return EPOCH + timedelta(seconds=offset_s)


def summary(id, *, start=EPOCH, length_s=60, **fields):
    end = start + timedelta(seconds=length_s)
    usual = {
        "kind": "minute",
        "model": "cnn",
        "model_version": "1",
        "speech_s": 40.0,
        "unscored_s": {},
        "score": 70.0,
        "severity": "mild",
    }
    absent = dict.fromkeys(["probabilities", "reason", "session", "label", "level_dbfs", "snr_db"])
    values = usual | absent | fields
    values.setdefault("kinds", {"connected": Share(values["score"], values["speech_s"])})
    return Summary(id=str(id), time=end, start=start, end=end, **values)


def session(day, score=70.0, speech_s=120.0, *, kind="connected", hour=0, **fields):
    """A session of one kind of speech, so many days and hours after EPOCH."""
    name = f"{day}/{hour}/{fields.get('model_version')}"
    usual = {"score": score, "speech_s": speech_s, "kinds": {kind: Share(score, speech_s)}}
    start = EPOCH + timedelta(days=day, hours=hour)
    return summary(name, start=start, length_s=300, kind="session", session=name, **usual | fields)


def sentence_score(results):
    """Of one ear."""
    return Tally(Scale(), results).verdict().score
