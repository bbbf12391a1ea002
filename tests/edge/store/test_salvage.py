import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from support.records import MICROPHONE, session

from voxgauge import VoxgaugeError
from voxgauge.store import STORE_FILE, Store, is_damage, queries
from voxgauge.store.database import snapshot
from voxgauge.store.erasure import erase_user_data
from voxgauge.store.rows import encode_record

PAGE = 4096
COUNT = 24
ROWS_A_PAGE = PAGE // len(encode_record(session(0)))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    with closing(Store(folder)) as store:
        # Some are too long for one page.
        sessions = [session(day, label="private" + "x" * 9000 * (day == 5)) for day in range(COUNT)]
        store.add(sessions, MICROPHONE)
        store.remove([sessions[0].session])
        store.muted = True
    return folder


def damaged_copies(whole, tmp_path):
    """One for each page, with that page zeroed."""
    for page in range((whole / STORE_FILE).stat().st_size // PAGE):
        (folder := tmp_path / str(page)).mkdir()
        shutil.copy(whole / STORE_FILE, folder)
        with (folder / STORE_FILE).open("r+b") as file:
            file.seek(page * PAGE)
            file.write(bytes(PAGE))
        yield folder


def test_any_one_page_costs_only_its_own_rows(whole, tmp_path):
    kept, mutes = [], []
    for folder in damaged_copies(whole, tmp_path):
        with suppress(VoxgaugeError), snapshot(folder) as database:
            queries.sittings(database)  # Only reading a long row shows that its end is gone.
        with closing(Store(folder, recover=True)) as store:
            (added,) = store.add([session(99)], MICROPHONE)
            assert added.seq == COUNT + 1
            assert len(list(folder.glob("*-damaged-*[0-9]"))) == bool(store.damage)
            mutes.append(store.muted)
        with snapshot(folder) as database:
            sittings = queries.sittings(database)
            assert len(list(queries.days(database, "cnn"))) == len(sittings)
            assert session(0).session not in {each.id for each in sittings}
            kept.append(len(sittings) - 1)
    assert min(kept) >= COUNT - 1 - ROWS_A_PAGE
    assert kept.count(COUNT - 1) > len(kept) / 2
    assert mutes.count(False) == 1  # The page that holds it.


def test_erase_leaves_nothing_whichever_page_is_damaged(whole, tmp_path):
    for number, folder in enumerate(damaged_copies(whole, tmp_path)):
        if number % 2:
            Store(folder, recover=True).close()  # What was set aside must go too.
        erase_user_data(folder)
        assert not [path for path in folder.iterdir() if b"private" in path.read_bytes()]


def test_damage_found_while_running_is_recovered_by_the_same_store(whole, tmp_path):
    shutil.copy(whole / STORE_FILE, tmp_path)
    with (tmp_path / STORE_FILE).open("r+b") as file:
        file.seek(PAGE)  # The top of the summaries' table.
        file.write(bytes(PAGE))
    with pytest.raises(VoxgaugeError, match="is damaged") as raised, snapshot(tmp_path) as database:
        queries.sittings(database)
    assert is_damage(raised.value)
    with closing(Store(tmp_path)) as store:
        with pytest.raises(sqlite3.DatabaseError) as raised:
            store.add([session(99)], MICROPHONE)
        assert is_damage(raised.value)
        store.recover()
        assert f"summaries saved: {COUNT - 1}, known to be lost: 0" in store.damage
        assert store.add([session(99)], MICROPHONE)[0].seq == COUNT + 1
