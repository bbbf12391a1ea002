import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.records import MICROPHONE, session

from voxgauge import SettingsError, VoxgaugeError
from voxgauge.practice.plan_book import PLANS_FILE
from voxgauge.profile import PROFILE_FILE
from voxgauge.store import STORE_FILE, Store
from voxgauge.store.erasure import erase_user_data
from voxgauge.system.state_folder import claim_state_folder
from voxgauge.trends import History


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "own").mkdir()
    for name in (PROFILE_FILE, PLANS_FILE):
        (path / name).write_text("private words")
    with closing(sqlite3.connect(path / STORE_FILE)) as other, closing(Store(path)) as store:
        other.execute("SELECT * FROM device").fetchall()  # While it is open, the log stays.
        store.add([session(day, label="private words") for day in range(50)], MICROPHONE)
        store.muted, store.name = True, "private words"
        store.close()
        yield path


def traces(folder):
    return {path.name for path in folder.iterdir() if b"private words" in path.read_bytes()}


def test_nothing_is_left_in_any_file_and_seq_goes_on(folder):
    assert f"{STORE_FILE}-wal" in traces(folder)
    assert erase_user_data(folder).summaries == 50
    assert traces(folder) == set()
    assert History(folder).periods() == []
    with closing(Store(folder)) as store:
        store.add([session(0)], MICROPHONE)
        assert ([each.seq for each in store.outbox(9)], store.muted) == ([51], True)


def test_it_refuses_a_running_monitor_and_a_wrong_folder(folder, tmp_path):
    with claim_state_folder(folder), pytest.raises(SettingsError, match="another voxgauge"):
        erase_user_data(folder)
    with pytest.raises(VoxgaugeError, match="holds no history"):
        erase_user_data(tmp_path)


def test_the_command_needs_confirmation(folder, run_voxgauge):
    refused = run_voxgauge("erase", "--state-dir", folder)
    assert (refused.returncode, "--yes" in refused.stderr) == (2, True)
    assert History(folder).periods()
    assert run_voxgauge("erase", "--state-dir", folder, "--yes").returncode == 0
    assert traces(folder) == set()


def test_it_erases_when_nothing_at_all_can_be_written(folder):
    def refuse_writes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    command = [sys.executable, "-m", "voxgauge", "erase", "--yes", "--state-dir", folder]
    done = subprocess.run(command, preexec_fn=refuse_writes, capture_output=True, text=True)
    assert (done.returncode, traces(folder)) == (0, set())
