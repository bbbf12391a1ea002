"""Reports into a real PostgreSQL, without a broker."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import fields
from support.fleet import removal_message, reports, state_message, summary_message
from support.postgres import query
from support.records import time_at

from voxgauge import VoxgaugeError
from voxgauge.fleet.database import Database, connect
from voxgauge.measures import MEASURES
from voxgauge.messages import Summary
from voxgauge.store.totals import Totals


@pytest.fixture
def record(url):
    """Returns the `from_seq` asked of the device `d`. Each call comes after any wait to ask."""
    with connect({"conninfo": url}) as connection:
        database = Database(connection)

        def record(*messages, **options):
            connection.execute("UPDATE voxgauge.devices SET ask_after = NULL")
            return database.record(reports(*messages, **options))[0].get("d")

        yield record


def sent(store, *seqs):
    return [summary_message("d", seq, store) for seq in seqs]


def health(**fields):
    return state_message("d", **fields)


def ids(url):
    return sorted(each for (each,) in query(url, "SELECT id FROM voxgauge.summaries"))


def test_every_field_of_a_summary_has_its_column(record, url):
    label = "'); DROP TABLE x; -- \\u0000 \0 é"
    record(summary_message("d", 1, label=label, pitch_hz=120.5, unscored_s={"clipped": 2}, new=1))
    ((row,),) = query(url, "SELECT to_json(summaries) FROM voxgauge.summaries")
    assert {each.name for each in fields(Summary)} - row.keys() == {
        "schema",
        "time",
        "start",
        "end",
    }
    assert row["label"] == label.replace("\0", "\ufffd")
    assert (row["pitch_hz"], row["unscored_s"], row["snr_db"]) == (120.5, {"clipped": 2}, None)
    times = query(url, "SELECT start_time, end_time FROM voxgauge.summaries")
    assert times == [(time_at(60), time_at(120))]


def test_gaps_at_the_start_in_the_middle_and_at_the_end(record, url):
    assert record(*sent("a", 3, 3, 5)) == 1
    assert record(*sent("a", 1, 2, 3)) == 4
    assert record(*sent("a", 4, 5)) is None
    assert record(health()) is None
    assert record(health(last_seq=6, outbox_depth=1)) is None
    assert record(health(last_seq=6)) == 6
    assert record(*sent("a", 6)) is None
    assert ids(url) == [f"a{seq}" for seq in range(1, 7)]


def test_what_the_user_erased_is_not_asked_for(record):
    assert record(*sent("a", 1, 5, 9)) == 2
    assert record(health(first_seq=7, last_seq=9)) == 7
    assert record(health(first_seq=10, last_seq=9)) is None


def test_a_retained_health_does_not_undo_newer_summaries(record):
    record(*sent("a", 1, 2, 3))
    record(health(last_seq=1), retained=True)
    assert record(*sent("a", 4)) is None


def test_a_device_that_is_away_is_asked_on_its_return(record):
    assert record(*sent("a", 2), ("voxgauge/d/status", b"offline")) is None
    assert record(health(), retained=True) is None
    assert record(health()) == 1


def test_a_new_store_is_known_by_a_seq_used_twice(record, url):
    record(*sent("a", 1, 2, 3, 4, 5))
    assert record(*sent("b", 3)) == 1
    assert record(*sent("a", 5), *sent("b", 1, 2, 3)) is None
    assert ids(url) == ["a1", "a2", "a3", "a4", "a5", "b1", "b2", "b3"]


def test_a_new_store_that_passed_the_old_one_unseen_is_known_by_its_id(record):
    record(*sent("a", 1, 2), health(store_id="a", last_seq=2))
    assert record(*sent("b", 3)) is None
    assert record(health(store_id="b", last_seq=3)) == 1
    assert record(*sent("b", 1, 2, 3), health(store_id="b", last_seq=3)) is None


def test_a_store_from_a_backup_adds_only_what_is_new(record, url):
    record(*sent("a", 1, 2, 3, 4))
    assert record(*sent("b", 4)) == 1
    assert record(*sent("a", 1, 2), *sent("b", 3, 4)) is None
    assert record(*sent("a", 1, 2), *sent("b", 3, 4, 5)) is None
    assert ids(url) == ["a1", "a2", "a3", "a4", "b3", "b4", "b5"]


def test_a_recording_imported_again_into_a_new_store_is_kept_once(record, url):
    record(*sent("a", 1, 2))
    assert record(summary_message("d", 3, id="a1")) == 1
    assert query(url, "SELECT generation, seq FROM voxgauge.summaries WHERE id = 'a1'") == [(2, 3)]


def test_a_summary_is_replaced_as_on_the_device(record, url):
    def score_after(**fields):
        record(summary_message("d", 1, **fields))
        return query(url, "SELECT score FROM voxgauge.summaries")[0][0]

    assert score_after(score=10) == 10
    assert score_after(score=20) == 20  # Imported again after enrolling.
    assert score_after(score=30, end=time_at(100)) == 20  # An interrupted import.
    assert score_after(score=40, end=time_at(100), revision=1) == 40
    assert score_after(score=20) == 40  # A late repeat.


@pytest.mark.parametrize("together", [True, False])
def test_a_removal_stands_against_repeats_until_the_audio_is_imported_again(record, url, together):
    messages = [
        *sent("a", 1, 3),
        removal_message("d", 1),
        removal_message("d", 2),
        *sent("a", 1, 2),
    ]
    for batch in [messages] if together else zip(messages):
        asked = record(*batch)
    assert (ids(url), asked) == (["a3"], None)
    record(summary_message("d", 1, revision=2), removal_message("d", 1))
    assert record(health(last_seq=3, revisions=3, first_revised_seq=1)) is None
    assert (ids(url), query(url, "SELECT id FROM voxgauge.removals")) == (["a1", "a3"], [("a2",)])


def test_a_removal_that_the_broker_lost_is_asked_for(record, url):
    record(*sent("a", 1, 2, 3))
    news = health(last_seq=3, revisions=1, first_revised_seq=2)
    assert [record(news), record(news)] == [2, 2]
    assert record(removal_message("d", 2), *sent("a", 3), news) is None
    assert ids(url) == ["a1", "a3"]


def test_the_view_pools_every_measure_as_the_device_does(record, url):
    chance = random.Random(0)
    messages = [
        summary_message(
            "d",
            seq,
            kind="session",
            task=chance.choice(["speech", "reading"]),
            words=chance.choice([None, [{"word": "a", "recognised": 1}] * chance.choice([1, 5])]),
            kinds={chance.choice(["words", "connected"]): {"score": 50, "speech_s": 9}},
            unscored_s={"clipped": chance.uniform(0, 9), "other_speaker": 5},
            **{name: chance.randint(1, 60) for name in MEASURES},
        )
        for seq in range(1, 30)
    ]
    record(*messages)
    summaries = [each.content for each in reports(*messages)]
    for task in ("speech", "reading"):
        totals = Totals.sum(Totals.of_summary(s, "practice") for s in summaries if s.task == task)
        pooled = f"SELECT measure, value FROM voxgauge.daily_measures WHERE task = '{task}'"
        assert dict(query(url, pooled)) == pytest.approx(totals.measures())


def test_the_tables_of_the_first_release_are_upgraded(url):
    with connect({"conninfo": url}) as connection:
        connection.execute(Path(__file__).with_name("format_1.sql").read_text())
        assert Database(connection).record(reports(summary_message("d", 3, task="vowel")))[0] == {}
    found = query(url, "SELECT seq, task, score, revision FROM voxgauge.summaries ORDER BY 1")
    assert found == [(1, "speech", 70, 0), (2, "speech", 70, 0), (3, "vowel", 70, 0)]


@pytest.mark.parametrize("together", [True, False])
def test_a_summary_sent_again_after_a_clock_jump_gets_its_new_time(record, url, together):
    wrong, right = (
        summary_message("d", 1, start=time_at(start), end=time_at(start + 60))
        for start in (-86_400, 60)
    )
    for batch in [(wrong, right)] if together else [(wrong,), (right,)]:
        record(*batch)
    assert query(url, "SELECT start_time, generation FROM voxgauge.summaries") == [(time_at(60), 1)]


def test_one_device_cannot_overwrite_another_by_its_ids(record, url):
    record(*sent("a", 1), summary_message("e", 1, end=time_at(999), score=1))
    scores = query(url, "SELECT device, score FROM voxgauge.summaries ORDER BY 1")
    assert scores == [("d", 70), ("e", 1)]


def test_a_seq_from_the_far_future_is_forgotten(record):
    assert record(*sent("a", 1), summary_message("d", 2, seq=2**53, id="x")) == 2
    assert record(health(last_seq=1)) is None


def test_a_row_that_the_database_refuses_holds_up_no_other(record, url):
    query(url, "ALTER TABLE voxgauge.summaries ADD CHECK (id <> 'a4')")
    record(*sent("a", *range(1, 8)))
    assert ids(url) == ["a1", "a2", "a3", "a5", "a6", "a7"]
    assert query(url, "SELECT gaps, refused FROM voxgauge.devices") == [([[4, 4]], 1)]


@pytest.mark.parametrize("seed", range(3))
def test_through_losses_repeats_and_new_stores_the_last_store_arrives_whole(record, url, seed):
    chance, wire = random.Random(seed), []
    for store in "abc":
        count = chance.randint(5, 30)
        for seq in range(1, count + 1):
            wire += sent(store, seq) * chance.choice([0, 1, 1, 2])
            wire += [health(store_id=store, last_seq=seq)] * chance.choice([0, 0, 0, 1])
            wire += wire[-20:-15] * (chance.random() < 0.1)  # A broker's older snapshot.
    while wire:
        size = chance.randint(1, 12)
        record(*wire[:size])
        del wire[:size]
    for _ in range(30):
        if not (from_seq := record(health(store_id="c", last_seq=count))):
            break
        record(*[each for each in sent("c", *range(from_seq, count + 1)) if chance.random() > 0.2])
    assert {f"c{seq}" for seq in range(1, count + 1)} <= set(ids(url))
    assert from_seq is None


def test_copies_that_start_together_and_overlap_agree(url):
    def copy(seed):
        messages = [summary_message(name, seq) for name in "defg" for seq in range(1, 21)]
        random.Random(seed).shuffle(messages)
        with connect({"conninfo": url}) as connection:
            database = Database(connection)
            for start in range(0, len(messages), 8):
                database.record(reports(*messages[start : start + 8]))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(copy, range(3)))
    assert len(ids(url)) == 80
    states = query(url, "SELECT DISTINCT generation, newest_seq, gaps FROM voxgauge.devices")
    assert states == [(1, 20, [])]


def test_a_newer_format_is_refused(record, url):
    query(url, "INSERT INTO voxgauge.format VALUES (99)")
    with connect({"conninfo": url}) as connection, pytest.raises(VoxgaugeError, match="format 99"):
        Database(connection)


def test_commits_are_durable_whatever_the_server_prefers(url):
    with connect({"conninfo": url, "options": "-c synchronous_commit=off"}) as connection:
        Database(connection)
        assert connection.execute("SHOW synchronous_commit").fetchone() == ("on",)
