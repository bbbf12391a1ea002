import sqlite3

import pytest
from support.records import IMPORT, MICROPHONE, summary

from voxgauge.monitor.backlog import MOST_UNSAVED, Backlog


def written(backlog):
    return [(each.id, origin) for batch, origin in backlog.batches() for each in batch]


def test_a_refused_batch_comes_again_and_the_order_holds():
    backlog, entries = Backlog(), [("a", MICROPHONE), ("b", IMPORT), ("c", MICROPHONE)]
    for name, origin in entries:
        backlog.add(summary(name), origin)
    with pytest.raises(sqlite3.OperationalError):
        for _ in backlog.batches():
            raise sqlite3.OperationalError
    assert len(backlog) == 3
    assert written(backlog) == [(summary(name).id, origin) for name, origin in entries]
    assert not backlog.waiting


def test_those_that_do_not_fit_are_counted():
    backlog, one = Backlog(), summary("a")
    for _ in range(MOST_UNSAVED + 7):
        backlog.add(one, MICROPHONE)
    assert (len(backlog), backlog.dropped) == (MOST_UNSAVED, 7)


def test_a_draft_is_not_saved_after_its_session_has_ended():
    backlog, saved = Backlog(), []
    backlog.draft([summary("a"), summary("b")], MICROPHONE)
    backlog.add(summary("a"), MICROPHONE)
    for _ in range(2):
        backlog.save_drafts(saved.extend)
    assert saved == [(summary("b"), MICROPHONE)]
