"""The monitor as a process, against a real Mosquitto."""

import signal
import sqlite3
import threading
from contextlib import closing
from datetime import UTC, datetime

import numpy as np
import pytest
import soundfile
from support.records import EPOCH, MICROPHONE, session
from support.subscriber import Subscriber
from support.waiting import wait_for

from voxgauge import Scorer, VoxgaugeError, score_file
from voxgauge.profile import Calibration, Profile
from voxgauge.store import STORE_FILE, Store
from voxgauge.system.signals import stopped_by_signals_and_dead_threads
from voxgauge.trends import History

PIPE = ("--input", "-", "--rate", 16_000)


@pytest.fixture
def run(mosquitto):
    return ("run", "--id", "test", "--broker", mosquitto.url)


def speak(monitor, speech):
    monitor.stdin.write((speech[: 6 * 16_000] * 32_767).astype("<i2").tobytes())
    monitor.stdin.flush()


def test_an_import_matches_score_and_keeps_its_ids(run, run_voxgauge, subscriber, speech, tmp_path):
    soundfile.write(tmp_path / "long.wav", np.tile(speech, 3), 16_000)
    arguments = ("--input", tmp_path / "long.wav", "--fast", "--recorded-at", "2025-03-01T09:30Z")
    assert run_voxgauge(*run, *arguments).returncode == 0
    subscriber.wait_status("stopped")
    summaries = subscriber.messages("summary")
    assert [(each["seq"], each["start"]) for each in summaries] == [
        (1, "2025-03-01T09:30:00Z"),
        (2, "2025-03-01T09:31:00Z"),
    ]
    weights = [each["speech_s"] for each in summaries]
    mean = np.average([each["score"] for each in summaries], weights=weights)
    assert mean == pytest.approx(score_file(tmp_path / "long.wav").score, abs=0.01)
    assert subscriber.messages("score")[-1]["offset_s"] > 65
    assert subscriber.messages("health")[-1]["outbox_depth"] == 0
    assert subscriber.messages("trend")[-1]["direction"] == "insufficient_data"

    subscriber.received.clear()
    assert run_voxgauge(*run, *arguments).returncode == 0
    subscriber.wait_status("stopped")
    assert subscriber.messages("summary") == summaries


def test_a_fast_run_takes_the_date_in_the_name(run, run_voxgauge, subscriber, speech, tmp_path):
    soundfile.write(file := tmp_path / "visit 20250301_093000.wav", speech[: 4 * 16_000], 16_000)
    assert run_voxgauge(*run, "--input", file, "--fast", "--time-zone", "UTC").returncode == 0
    assert subscriber.wait("summary")["start"] == "2025-03-01T09:30:00Z"


def test_commands(run, start_voxgauge, subscriber, speech):
    subscriber.send('{"action": "mute", "id": "stale"}', retain=True)
    monitor = start_voxgauge(*run, *PIPE, "--model", "cnn", "--model", "lstm")
    subscriber.wait("session", state="idle")
    for junk in (
        "{",
        b"\xff",
        "[" * 4000,
        '{"action": "resend"}',
        " " * 5000 + '{"action":"mute"}',
    ):
        subscriber.send(junk)
    started = subscriber.command("a", "start", label="\x1b[2J reading")
    assert started["state"] == "active"
    speak(monitor, speech)
    subscriber.wait("score", model="lstm")
    assert subscriber.command("b", "stop")["state"] == "idle"
    first = subscriber.wait("summary", seq=1)
    assert (first["session"], first["label"]) == (started["session"], "\x1b[2J reading")
    subscriber.command("c", "resend", from_seq=1)
    wait_for(lambda: subscriber.messages("summary", seq=1) == [first, first])
    subscriber.command("d", "mute")
    monitor.send_signal(signal.SIGINT)
    assert monitor.wait(30) == 0
    subscriber.wait_status("stopped")
    assert not subscriber.messages("session", id="stale")
    assert "ignored a command" in monitor.log()
    assert "\x1b" not in monitor.log()

    subscriber.received.clear()
    monitor = start_voxgauge(*run, *PIPE)
    assert subscriber.wait("health")["muted"]
    monitor.kill()
    subscriber.wait_status("offline")


def test_nothing_is_lost_while_the_broker_is_away(
    run, run_voxgauge, start_voxgauge, mosquitto, speech_file
):
    mosquitto.stop()
    offline = run_voxgauge(*run, "--input", speech_file, "--fast")
    assert offline.returncode == 0
    assert offline.stderr.count("cannot be reached") == 1
    assert "left in the outbox" in offline.stderr

    monitor = start_voxgauge(*run, *PIPE)
    wait_for(lambda: "cannot be reached" in monitor.log())
    for restart in range(2):
        mosquitto.start()
        with Subscriber(mosquitto.port) as subscriber:
            subscriber.wait_status("online")
            for topic in ("health", "trend", "session"):
                subscriber.wait(topic)
            subscriber.command(restart, "resend", from_seq=1)
            assert subscriber.wait("summary")["seq"] == 1
        mosquitto.stop()


def test_scores_go_on_while_the_store_refuses_writes(
    run, start_voxgauge, subscriber, speech, tmp_path
):
    monitor = start_voxgauge(*run, *PIPE, "--state-dir", tmp_path)
    subscriber.wait("health")
    with closing(sqlite3.connect(tmp_path / STORE_FILE)) as database:
        database.execute("ALTER TABLE summaries RENAME TO hidden")
        subscriber.command("a", "start")
        subscriber.command("b", "stop")
        wait_for(lambda: subscriber.messages("health")[-1]["store_error"])
        speak(monitor, speech)
        subscriber.wait("score")
        database.execute("ALTER TABLE hidden RENAME TO summaries")
    assert subscriber.wait("summary", seq=1)["kind"] == "session"


def test_a_reset_starts_a_new_baseline_once(run, start_voxgauge, subscriber, speech, tmp_path):
    with closing(Store(tmp_path)) as store:
        days = (datetime.now(UTC) - EPOCH).days
        (spec,) = Scorer().specs.values()
        model = {"model": spec.name, "model_version": spec.version}
        store.add([session(days - ago, **model) for ago in range(1, 12)], MICROPHONE, queue=False)
    start_voxgauge(*run, *PIPE, "--state-dir", tmp_path, "--microphone-name", "USB")
    assert subscriber.wait("trend", direction="stable")["baseline"] == 70
    subscriber.command("a", "reset_baseline")
    subscriber.wait("trend", direction="insufficient_data", baseline=None, days_needed=10)
    subscriber.command("a", "reset_baseline")
    subscriber.command("b", "start")
    subscriber.command("c", "stop")
    subscriber.wait("summary")
    assert {each.reset_at is None for each in History(tmp_path).periods()} == {True, False}


def test_an_enrolled_voice_and_a_calibration_reach_the_summary(
    run, run_voxgauge, subscriber, speech, speech_file, tmp_path
):
    soundfile.write(tmp_path / "long.wav", np.tile(speech, 3), 16_000)
    state = ("--state-dir", tmp_path / "own", "--microphone-name", "phone")
    assert run_voxgauge("enroll", "--input", tmp_path / "long.wav", *state).returncode == 0
    calibration = Calibration(microphone="phone", offset_db=90, created=EPOCH)
    Profile.load(tmp_path / "own").with_calibration(calibration).save(tmp_path / "own")
    assert run_voxgauge(*run, "--input", speech_file, "--fast", *state).returncode == 0
    summary = subscriber.wait("summary")
    assert summary["speaker"] == "enrolled"
    assert summary["level_db_spl"] == pytest.approx(summary["level_dbfs"] + 90, abs=0.01)


def test_a_dead_worker_stops_the_monitor_with_an_error():
    stopped = threading.Event()
    with (
        pytest.raises(VoxgaugeError, match="ZeroDivisionError"),
        stopped_by_signals_and_dead_threads(stopped.set),
    ):
        threading.Thread(target=lambda: 1 / 0).start()
        assert stopped.wait(10)
