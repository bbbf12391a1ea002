import os
import resource
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from support.programs import program
from support.records import EPOCH, MICROPHONE, session, summary
from support.waiting import wait_for

from voxgauge.store import STORE_FILE, Store
from voxgauge.trends import History


def refuse_writes(monitor, refuse=True):
    """To every file, the log included."""
    limit = 1 if refuse else resource.RLIM_INFINITY
    resource.prlimit(monitor.pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))


def test_scores_go_on_and_everything_is_written_once_there_is_room(start_monitor, subscriber):
    monitor = start_monitor()
    refuse_writes(monitor)
    subscriber.command("a", "start", duration_s=4)
    monitor.speak(4)
    wait_for(lambda: subscriber.messages("health")[-1]["store_error"])
    subscriber.received.clear()
    monitor.speak(6)
    subscriber.wait("score")
    assert not subscriber.messages("summary")
    refuse_writes(monitor, False)
    assert subscriber.wait("summary", seq=1)["kind"] == "session"
    subscriber.wait("health", store_error=None)


def test_audio_and_results_go_on_while_the_disk_stalls(start_monitor, subscriber, hold):
    stalled = hold(Store.add)
    monitor = start_monitor(environment=stalled.environment)
    with stalled:
        subscriber.command("a", "start", duration_s=4)
        monitor.speak(4)
        stalled.wait_until_reached()
        monitor.speak(12)
        wait_for(lambda: [each for each in subscriber.messages("score") if each["offset_s"] > 14])
        result = subscriber.wait("result")
        assert subscriber.command("b", "mute")["state"] == "muted"
        assert not subscriber.messages("summary")
    assert subscriber.wait("summary", seq=1)["score"] == result["score"]


def test_a_mute_on_a_full_disk_holds_but_not_against_a_recording(
    start_monitor, subscriber, run_voxgauge, arguments, speech_file, query
):
    monitor = start_monitor()
    refuse_writes(monitor)
    subscriber.command("a", "mute")
    monitor.terminate()
    monitor.wait(30)
    assert run_voxgauge(*arguments, "--input", speech_file, "--fast").returncode == 0
    assert query("SELECT count(*) FROM summaries") == [(1,)]
    subscriber.wait_status("stopped")
    start_monitor()
    assert subscriber.wait("health")["muted"]


def test_a_mute_that_an_earlier_release_stored_holds(start_monitor, subscriber, state):
    state.mkdir()
    with closing(Store(state)) as store:
        store.muted = True
    start_monitor()
    assert subscriber.wait("health")["muted"]


def test_a_damaged_store_is_set_aside_and_reported(start_monitor, subscriber, state):
    state.mkdir()
    with closing(Store(state)) as store:
        store.add(map(summary, range(200)), MICROPHONE, queue=False)
    with (state / STORE_FILE).open("r+b") as file:
        file.seek(file.seek(0, os.SEEK_END) // 2 // 4096 * 4096)
        file.write(bytes(4096))
    monitor = start_monitor()
    assert "damaged" in subscriber.wait("health")["store_damage"]
    subscriber.command("a", "start", duration_s=3)
    monitor.speak(3)
    assert subscriber.wait("summary", kind="session")["seq"] > 200


def test_an_exit_that_loses_summaries_is_a_failure_and_counts_them_all(
    start_monitor, subscriber, before_start
):
    small = "from voxgauge.monitor import backlog\nbacklog.MOST_UNSAVED //= 5000"
    monitor = start_monitor(stderr=subprocess.PIPE, environment=before_start(small))
    refuse_writes(monitor)
    for number in range(5):
        subscriber.command(number, "start")
    wait_for(lambda: subscriber.messages("health")[-1]["summaries_lost"])
    _, errors = monitor.communicate(timeout=30)
    assert monitor.returncode == 1
    assert b"summaries lost: 5" in errors


def test_the_store_opens_on_a_full_disk(tmp_path):
    unshare = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("this user may not mount a small disk of its own")
    script = """
import contextlib, pathlib, subprocess, sys
from voxgauge.store import Store
folder = pathlib.Path(sys.argv[1])
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "none", folder], check=True)
Store(folder).close()
with (folder / "filler").open("wb", 0) as filler, contextlib.suppress(OSError):
    while filler.write(bytes(4096)):
        pass
print(Store(folder).seq_range())
"""
    done = subprocess.run([*unshare, sys.executable, "-c", script, tmp_path], capture_output=True)
    assert done.stdout == b"(1, 0)\n", done.stderr


def test_the_size_cap_spares_sessions_totals_and_the_newest_minutes(tmp_path, history_of):
    folders = tmp_path / "capped", tmp_path / "whole"
    for folder, limit_mb in zip(folders, (0.5, 100), strict=True):
        folder.mkdir()
        with closing(Store(folder, limit_mb=limit_mb)) as store:
            for day in range(20):
                starts = [EPOCH + timedelta(day, minutes=n - 200) for n in range(100)]
                minutes = [summary(start, start=start, speaker="enrolled") for start in starts]
                store.add([*minutes, session(day)], MICROPHONE)
            first, last = store.seq_range()
            store.requeue(first)
            assert [each.seq for each in store.outbox(last) if each.seq >= first] == list(
                range(first, 2021)
            )
            assert last - first > 100
        # Another zone adds every day up again, from whatever is left.
        Store(folder, zone=ZoneInfo("Europe/Oslo")).close()
    capped, whole = ((folder / STORE_FILE).stat().st_size for folder in folders)
    assert capped < 0.7e6 < 1.4e6 < whole
    assert history_of(folders[0]) == history_of(folders[1])
    assert len(History(folders[0]).sittings()) == 20


def test_the_cap_holds_for_a_rig_that_has_only_sessions(tmp_path):
    with closing(Store(tmp_path, limit_mb=0.5)) as store:
        for day in range(15):
            store.add([session(day, hour=n / 10) for n in range(100)], MICROPHONE)
    assert (tmp_path / STORE_FILE).stat().st_size < 0.7e6
    assert History(tmp_path).periods()[0].total.sessions == 1500


def test_a_mean_that_rounding_put_over_100_is_stored(tmp_path):
    with closing(Store(tmp_path)) as store:
        store.add([summary("a", score=100.00000000000001)], MICROPHONE)
        assert store.outbox(1)[0].score == 100
