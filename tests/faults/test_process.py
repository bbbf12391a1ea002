"""Kills, hangs, dead threads, missing libraries and a second instance."""

import json
import signal
import socket
import time
import uuid
from datetime import datetime

import pytest
from support.waiting import wait_for

from voxgauge.monitor.dispatcher import Dispatcher


def drafted_s(query):
    for (draft,) in query("SELECT draft FROM drafts"):
        start, end = (datetime.fromisoformat(json.loads(draft)[0][key]) for key in ("start", "end"))
        return (end - start).total_seconds()
    return -1


def test_a_trial_that_was_killed_at_once_is_still_listed(start_monitor, subscriber, query):
    monitor = start_monitor("--model=hearing")
    subscriber.command("a", "start", label="aid A")
    wait_for(lambda: drafted_s(query) >= 0)
    monitor.kill()
    subscriber.wait_status("offline")
    start_monitor("--model=hearing")
    subscriber.wait("summary", label="aid A", ended_by="crash", reason="cut_short")


def test_a_kill_in_a_long_session_loses_under_a_minute(start_monitor, subscriber, query):
    monitor = start_monitor()
    session = subscriber.command("a", "start", label="reading")["session"]
    monitor.speak(100)
    wait_for(lambda: [each for each in subscriber.messages("score") if each["offset_s"] > 95])
    wait_for(lambda: drafted_s(query) >= 60)
    assert not subscriber.messages("summary")
    monitor.kill()
    subscriber.wait_status("offline")

    start_monitor()
    kept = subscriber.wait("summary", seq=1, session=session, label="reading")
    assert (kept["ended_by"], kept["speech_s"] > 0) == ("crash", True)
    assert subscriber.wait("result", session=session)["score"] == kept["score"]
    ((length_s,),) = query("SELECT end_time - start_time FROM summaries")
    assert 60 <= length_s <= 100
    assert query("SELECT * FROM drafts") == []


def test_a_second_instance_is_refused_and_disturbs_nothing(
    start_monitor, run_voxgauge, arguments, subscriber, state
):
    monitor = start_monitor()
    second = run_voxgauge(*arguments, "--input=-", "--rate=16000")
    assert second.returncode == 2
    assert f"another voxgauge is using {state}" in second.stderr
    monitor.speak(5)
    subscriber.wait("score")
    assert subscriber.messages("status") == ["online"]


def test_a_dead_network_thread_ends_the_process(start_monitor, subscriber, before_start):
    breakage = "import voxgauge.mqtt.inbox as inbox\ninbox.Inbox.offer = lambda *_: 1 / 0"
    monitor = start_monitor(environment=before_start(breakage))
    subscriber.send("anything")
    assert monitor.wait(30) == 1
    assert "a worker thread died: ZeroDivisionError" in monitor.log()
    subscriber.wait_status("offline")


def test_without_portaudio_files_still_work(run_voxgauge, arguments, speech_file, before_start):
    environment = before_start(
        "import ctypes.util as util\nfind = util.find_library\n"
        "util.find_library = lambda name: None if 'portaudio' in name else find(name)"
    )
    refused = run_voxgauge(*arguments, environment=environment)
    assert (refused.returncode, "libportaudio2" in refused.stderr) == (1, True)
    played = run_voxgauge(*arguments, "--input", speech_file, "--fast", environment=environment)
    assert (played.returncode, "minute summary" in played.stderr) == (0, True)


def test_systemd_hears_of_progress_without_a_microphone_but_not_from_a_stuck_loop(
    start_monitor, subscriber, hold
):
    name = f"voxgauge-test-{uuid.uuid4()}"
    stuck = hold(Dispatcher.obey)
    environment = {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "400000"} | stuck.environment
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{name}")

        def hear_until(last, quiet_s=10):
            manager.settimeout(quiet_s)
            heard, deadline = [], time.monotonic() + 20
            while last not in heard:
                assert time.monotonic() < deadline
                heard.append(manager.recv(4096).decode())
            return heard

        monitor = start_monitor(source=("--device", "no such"), environment=environment)
        heard = hear_until("WATCHDOG=1") + hear_until("WATCHDOG=1")
        assert heard[0] == "READY=1"
        assert "STATUS=no such: missing, 0 in the outbox" in heard
        with stuck:
            subscriber.send('{"action": "stop"}')
            stuck.wait_until_reached()
            # Longer than a turn of the loop without a microphone.
            with pytest.raises(TimeoutError):
                hear_until("nothing", quiet_s=1.5)
        hear_until("WATCHDOG=1")
        monitor.send_signal(signal.SIGTERM)
        hear_until("STOPPING=1")
    assert monitor.wait(30) == 0
