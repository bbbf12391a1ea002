import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge import FileScore, Result
from voxgauge.measures import MEASURES, Part, add_part, measures_of, pool
from voxgauge.messages import Summary
from voxgauge.voice.totals import MeasureTally

PARTS = st.lists(st.tuples(st.floats(-90, 90), st.floats(0.1, 1000)), min_size=1, max_size=6)


def test_loud_and_quiet_halves_pool_as_energy_at_every_scale():
    halves = [(-20.0, 30.0), (-40.0, 30.0)]
    results = [Result(model="m", offset_s=0, level_dbfs=db, speech_s=s) for db, s in halves]
    assert pool("level_dbfs", halves) == pytest.approx((-22.97, 60), abs=0.01)
    assert MeasureTally(results).measures().level_dbfs == pytest.approx(-22.97, abs=0.01)


@given(st.sampled_from(sorted(MEASURES)), PARTS, PARTS)
def test_how_parts_are_grouped_changes_nothing(name, morning, evening):
    grouped = pool(name, [pool(name, morning), pool(name, evening)])
    assert grouped == pytest.approx(pool(name, morning + evening), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("cpps_db", 5), ("longest_vowel_s", 6), ("pitch_low_hz", 2), ("repetitions", 8)],
)
def test_each_way_of_pooling(name, expected):
    assert pool(name, [(2, 1), (6, 3)]).value == expected


def test_nothing_measured_adds_nothing():
    parts: dict[str, Part] = {}
    add_part(parts, "snr_db", None, 5)
    add_part(parts, "snr_db", 20, 0)
    assert parts == {}


@pytest.mark.parametrize("record", [FileScore, Summary])
def test_verdicts_carry_every_measure(record):
    assert set(MEASURES) <= {field.name for field in msgspec.structs.fields(record)}


def test_a_task_has_its_own_measures_and_the_common_ones():
    assert {"level_dbfs", "cpps_db"} <= set(measures_of("vowel"))
    assert "cpps_db" not in measures_of("speech")
