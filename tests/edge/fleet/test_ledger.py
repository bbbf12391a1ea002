from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st
from support.records import EPOCH, time_at

from voxgauge.fleet.ledger import Ledger


def after(*seqs):
    ledger = Ledger()
    for seq in seqs:
        ledger.receive(seq, EPOCH)
    return ledger


@given(st.lists(st.integers(1, 60), min_size=1))
def test_the_gaps_are_exactly_what_never_came(seqs):
    ledger = after(*seqs)
    absent = sorted(set(range(1, max(seqs))) - set(seqs))
    assert [seq for first, last in ledger.gaps for seq in range(first, last + 1)] == absent
    assert ledger.ask(EPOCH) == min(absent, default=None)


def test_countless_gaps_take_little_room_and_none_is_forgotten():
    ledger = after(2**53, *range(2, 1000, 2))
    assert len(ledger.gaps) <= 100
    assert all(map(ledger.lacks, range(1, 1000, 2)))


def test_a_gap_that_never_fills_is_asked_for_ever_less_often():
    ledger, now, waits = after(3), EPOCH, []
    for _ in range(50):
        assert ledger.ask(now) == 1
        assert ledger.ask(ledger.ask_after - timedelta(seconds=1)) is None
        waits.append((ledger.ask_after - now).total_seconds())
        now = ledger.ask_after
    assert (waits[:3], waits[-1]) == ([20, 80, 320], 7 * 86_400)
    ledger.ask(now)
    ledger.receive(9, now)
    assert ledger.ask(now + timedelta(seconds=20)) == 1


def test_an_answer_under_way_is_not_interrupted():
    ledger = after(1, 100)
    assert ledger.ask(EPOCH) == 2
    for seq in range(2, 50):
        ledger.receive(seq, time_at(10 * seq))
        assert ledger.ask(time_at(10 * seq + 9)) is None
    assert ledger.ask(time_at(600)) == 50
