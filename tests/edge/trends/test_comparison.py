import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.trends.comparison import compare, student_t

SIMULATION = Path(__file__).parents[3] / "benchmarks/trend_simulation.py"
DAYS = st.lists(
    st.tuples(st.integers(1, 20), st.floats(0, 100), st.floats(20, 5000)), min_size=8, max_size=80
)


def compared(days):
    gaps, scores, speech_s = map(np.array, zip(*days, strict=True))
    return compare(np.cumsum(gaps), scores, speech_s)


def test_simulated_people_get_the_right_answer():
    simulation = runpy.run_path(SIMULATION)
    shares = simulation["simulate"](simulation["WORDS"], runs=300)
    assert shares["stable by day 10"] >= 0.99
    assert shares["false change"] <= 0.05
    assert min(shares["step in 5 days"], shares["drift in time"], shares["drift held"]) >= 0.9


def test_people_who_vary_more_get_no_more_false_changes():
    simulation = runpy.run_path(SIMULATION)
    shares = simulation["simulate"](simulation["SENTENCES"], runs=2000)
    assert shares["false change"] <= 0.05
    assert shares["drift in time"] >= 0.9


@given(DAYS)
def test_later_days_change_neither_the_baseline_nor_an_earlier_verdict(days):
    before, after = compared(days[:-1]), compared(days)
    assert before.baseline == after.baseline
    assert (before.direction == after.direction[:-1]).all()
    np.testing.assert_allclose(before.threshold, after.threshold[:-1])


@given(DAYS)
def test_a_direction_has_the_sign_of_the_change(days):
    found = compared(days)
    said = ~np.isnan(found.recent) & (found.direction != 0)
    assert (np.sign(found.recent - found.baseline)[said] == found.direction[said]).all()


@pytest.mark.parametrize("bad", [(40,), (40, 41), (8,)])
def test_a_bad_day_or_two_is_no_decline(bad):
    assert not compared([(1, 20 if day in bad else 70, 120) for day in range(60)]).direction.any()


def test_a_step_shows_sooner_after_steady_weeks_than_just_after_the_baseline():
    def threshold(steady_days):
        scores = [70 + 5 * np.sin(2 * day) - 10 * (day >= steady_days) for day in range(60)]
        return compared([(1, score, 120) for score in scores]).threshold[steady_days + 4]

    assert threshold(40) < 0.9 * threshold(8)


def test_the_same_change_means_less_for_someone_who_varies_more():
    def direction(swing):
        scores = [70 + swing * (-1) ** day - 8 * (day >= 20) for day in range(25)]
        return compared([(1, score, 120) for score in scores]).direction[-1]

    assert (direction(1), direction(7)) == (-1, 0)


@pytest.mark.parametrize(
    ("z", "freedom", "t"), [(1.96, 4, 2.776), (1.96, 30, 2.042), (3.2905, 10, 4.587)]
)
def test_student_t_matches_the_tables(z, freedom, t):
    assert student_t(z, np.array(float(freedom))) == pytest.approx(t, rel=0.003)
