"""Writes state.zip and expected.json. Run it with the code of commit 5062588 on PYTHONPATH."""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import numpy as np
import soundfile

from voxgauge.demo import RECORDING
from voxgauge.messages import Share, Summary
from voxgauge.store import Origin, Store
from voxgauge.trends import History

HERE = Path(__file__).parent
START = datetime(2025, 1, 6, 23, 30, tzinfo=UTC)  # In Oslo, the next day.


def summary(name, start, score, *, session):
    absent = dict.fromkeys(["probabilities", "reason", "severity"])
    end = start + timedelta(seconds=60)
    return Summary(
        **absent,
        id=name,
        time=end,
        start=start,
        end=end,
        kind="session" if session else "minute",
        session=name if session else None,
        label="morning \N{SNOWMAN}" if session else None,
        model="clarity",
        model_version="old",
        speaker="enrolled",
        score=score,
        speech_s=40.0,
        unscored_s={"too_noisy": 2.0},
        kinds={"connected": Share(score, 40.0)},
        level_dbfs=-30.0,
        pitch_hz=100 + score,
        longest_vowel_s=score / 10,
    )


def voxgauge(*arguments):
    command = [sys.executable, "-m", "voxgauge", *arguments, "--state-dir", folder]
    subprocess.run(command, check=True)


def run_file(*flags):
    quiet = ("--fast", "--no-dashboard", "--listen=127.0.0.1:18937", "--time-zone=Europe/Oslo")
    voxgauge("run", "--input", RECORDING, *quiet, *flags)


with tempfile.TemporaryDirectory() as name:
    folder, microphone = Path(name), Origin(microphone="default")
    with closing(Store(folder, limit_mb=0.2)) as store:  # Small, so that some are pruned.
        for minute in range(200):
            start = START - timedelta(days=3 + minute // 100, hours=12, minutes=minute % 100)
            store.add([summary(f"minute-{minute}", start, 50.0, session=False)], microphone)
    run_file("--recorded-at=2025-03-01T09:30")
    run_file("--recorded-at=2025-03-08")
    soundfile.write(longer := folder / "long.wav", np.tile(soundfile.read(RECORDING)[0], 3), 16_000)
    voxgauge("enroll", "--input", longer)
    longer.unlink()
    with closing(Store(folder)) as store:
        for day in range(20):
            start = START + timedelta(days=day)
            store.add([summary(f"session-{day}", start, 60.0 + day, session=True)], microphone)
        store.reset_baseline(START + timedelta(days=14, hours=6))
        store.save_drafts(
            [(summary("draft", start + timedelta(1), 70.0, session=True), microphone)]
        )
        store.muted = True
        expected = {
            "id": store.default_device_id,
            "seq_range": store.seq_range(),
            "outbox": [each.id for each in store.outbox(1000)],
        }
    expected["days"] = [
        {"microphone": period.microphone, "reset": bool(period.reset_at)} | msgspec.to_builtins(day)
        for period in History(folder).periods()
        for day in period.days
    ]
    (HERE / "expected.json").write_text(json.dumps(expected) + "\n")
    (folder / "voxgauge.sqlite3-spare").write_bytes(b"spare")  # Random bytes would not compress.
    shutil.make_archive(str(HERE / "state"), "zip", folder)
