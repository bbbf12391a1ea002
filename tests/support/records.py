from datetime import UTC, datetime, timedelta

from voxgauge.messages import Summary

EPOCH = datetime(2025, 3, 1, 12, tzinfo=UTC)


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
    return Summary(id=str(id), time=end, start=start, end=end, **(usual | absent | fields))
