"""A state folder that the first release wrote opens whole. format_1/make.py made it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from voxgauge import VoxgaugeError
from voxgauge.demo import RECORDING
from voxgauge.profile import Profile
from voxgauge.recordings import Importer, list_recordings, remove_recordings
from voxgauge.store import STORE_FILE, Store, queries
from voxgauge.store.database import snapshot
from voxgauge.system.state_folder import claim_state_folder

DATA = Path(__file__).with_name("format_1")
EXPECTED = json.loads((DATA / "expected.json").read_text())


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(DATA / "state.zip", tmp_path / "old")
    return tmp_path / "old"


def assert_days_as_before(folder):
    with snapshot(folder) as database:
        found = {
            (day.microphone, bool(day.reset_time), str(day.day)): day
            for day in queries.days(database, "clarity")
        }
    assert len(found) == len(EXPECTED["days"]) == 24
    for old in EXPECTED["days"]:
        day = found[old["microphone"], old["reset"], old["start"]]
        totals = day.totals
        assert (day.task, totals.sessions) == ("speech", old["sessions"])
        assert totals.left_out_s == pytest.approx(old["left_out_s"], abs=0.01)
        assert totals.scores.keys() == old["scores"].keys()
        for name, share in totals.scores.items():
            was = old["scores"][name]
            assert (share.score, share.speech_s) == pytest.approx(tuple(was.values()), abs=0.01)
        measures = {name: totals.measures()[name] for name in old["measures"]}
        assert measures == pytest.approx(old["measures"], abs=0.01)


def format_of(folder):
    with closing(sqlite3.connect(folder / STORE_FILE)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_everything_is_there_after_the_upgrade(folder):
    with closing(Store(folder)) as store:
        assert (store.default_device_id, store.muted) == (EXPECTED["id"], True)
        assert (store.zone.key, list(store.seq_range())) == ("Europe/Oslo", EXPECTED["seq_range"])
        assert [each.id for each in store.outbox(1000)] == EXPECTED["outbox"]
        assert [draft.id for draft, _ in store.drafts()] == ["draft"]
        assert store.latest_session()[0].label == "morning \N{SNOWMAN}"
    assert EXPECTED["seq_range"][0] > 1  # Some days were kept only as totals.
    assert_days_as_before(folder)
    assert Profile.load(folder).voiceprint


def test_reading_upgrades_it_unless_an_older_monitor_is_running(folder):
    with claim_state_folder(folder):
        assert_days_as_before(folder)
        with pytest.raises(VoxgaugeError, match="restart the monitor"):
            remove_recordings(folder, ["session-12"])
    assert format_of(folder) == 1
    assert_days_as_before(folder)
    assert format_of(folder) == 2


def test_its_recordings_are_known_and_can_be_moved_and_removed(folder):
    def recordings():
        return [each for each in list_recordings(folder) if each.kind == "recording"]

    assert [str(each.start) for each in recordings()] == ["2025-03-01 09:30:00+01:00", "2025-03-08"]
    assert Importer(folder).add(RECORDING, "2025-04-01").outcome == "moved"
    (only,) = recordings()  # Format 1 had counted the same file twice.
    assert str(only.start) == "2025-04-01"
    remove_recordings(folder, [only.id])
    with snapshot(folder) as database:
        assert {day.microphone for day in queries.days(database, "clarity")} == {"default"}


@pytest.mark.parametrize("page", [0, 1])
def test_it_is_saved_even_if_damaged(folder, page):
    with (folder / STORE_FILE).open("r+b") as file:
        file.seek(page * 4096)
        file.write(bytes(4096))
    with closing(Store(folder, recover=True)) as store:
        assert (store.default_device_id, store.muted) == (EXPECTED["id"], True)
    assert len(list_recordings(folder)) == 22
