import sqlite3
import stat
from contextlib import closing

import pytest
from support.records import MICROPHONE, summary

from voxgauge import SettingsError, VoxgaugeError
from voxgauge.store import STORE_FILE, Store
from voxgauge.system.state_folder import claim_state_folder


def add(store, *summaries):
    store.add(summaries, MICROPHONE)


def queued(store):
    return [(each.seq, each.id) for each in store.outbox(100)]


def test_everything_survives_reopening(tmp_path):
    with closing(Store(tmp_path)) as store:
        add(store, summary("a"), summary("b"))
        store.acknowledge([1])
        store.muted = True
        device = store.default_device_id
    with closing(Store(tmp_path)) as store:
        add(store, summary("c"))
        assert queued(store) == [(2, "b"), (3, "c")]
        assert (store.muted, store.default_device_id) == (True, device)


def test_a_repeat_keeps_its_seq_and_the_longer_content(tmp_path):
    with closing(Store(tmp_path)) as store:
        for length_s in (20, 60, 30):
            store.acknowledge([1])
            add(store, summary("a", length_s=length_s, speech_s=length_s))
        add(store, summary("b"))
        assert queued(store) == [(1, "a"), (2, "b")]
        assert store.outbox(1)[0].speech_s == 60


def test_a_full_outbox_lets_the_oldest_go_but_can_resend_them(tmp_path):
    with closing(Store(tmp_path, outbox_limit=2)) as store:
        add(store, *map(summary, "abcd"))
        assert queued(store) == [(3, "c"), (4, "d")]
        store.acknowledge([3, 4])
        store.requeue(1)
        assert queued(store) == [(1, "a"), (2, "b")]


def test_a_newer_or_damaged_store_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / STORE_FILE)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(VoxgaugeError, match="newer voxgauge"):
        Store(tmp_path)
    (tmp_path / STORE_FILE).write_text("not a database" * 100)
    with pytest.raises(VoxgaugeError, match="is damaged"):
        Store(tmp_path)
    assert (tmp_path / STORE_FILE).read_text() == "not a database" * 100


def test_the_folder_is_private_and_takes_one_monitor(tmp_path):
    with claim_state_folder(tmp_path / "new") as folder, closing(Store(folder)):
        for path in (folder, *folder.iterdir()):
            assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
        with pytest.raises(SettingsError, match="another voxgauge"), claim_state_folder(folder):
            pass
