import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.measures import MEASURES
from voxgauge.trends.comparison import compare
from voxgauge.trends.rules import CLARITY, rule_for
from voxgauge.trends.variation import Days, student_t
from voxgauge.trends.visits import compare_visits

SIMULATION = Path(__file__).parents[3] / "benchmarks/trend_simulation.py"
DAYS = st.lists(
    st.tuples(st.integers(1, 40), st.floats(0, 100), st.floats(0.1, 5000)), min_size=8, max_size=80
)


def counted(days):
    gaps, scores, speech_s = map(np.array, zip(*days, strict=True))
    return Days(np.cumsum(gaps), scores, speech_s, CLARITY)


def compared(days):
    return compare(counted(days))


@pytest.mark.parametrize(
    ("habit", "people"), [("CORRELATED", 500), ("WEEKLY", 2000), ("MONTHLY", 6000)]
)
def test_simulated_people_get_the_right_answer(habit, people):
    simulation = runpy.run_path(SIMULATION)
    shares = simulation["simulate"](simulation[habit], people)
    assert shares["false change, any measure"] <= 0.05
    assert shares["half the gap caught"] >= 0.9


@pytest.mark.parametrize("habit", ["WEEKLY", "MONTHLY"])
def test_a_gain_that_differs_between_visits_is_no_change_of_voice(habit):
    simulation = runpy.run_path(SIMULATION)
    shares = simulation["simulate_level"](simulation[habit], 1000)
    assert shares["false change, any gain"] <= 0.05


@pytest.mark.parametrize("steady_visits", [2, 3, 6])
def test_a_rate_that_has_stayed_a_third_lower_is_not_stable(steady_visits):
    rates = np.where(np.arange(12) < steady_visits, 3.8, 2.5)
    rule = rule_for(MEASURES["syllables_per_s"], "speech")
    found = compare(Days(30 * np.arange(12), rates, np.full(12, 30.0), rule))
    assert (found.suspected | (found.direction < 0))[steady_visits + 2 :].all()


@given(DAYS)
def test_later_days_change_neither_the_baseline_nor_an_earlier_verdict(days):
    before, after = compared(days[:-1]), compared(days)
    assert before.baseline == after.baseline
    assert (before.direction == after.direction[:-1]).all()
    np.testing.assert_allclose(before.threshold[before.judged], after.threshold[:-1][before.judged])


@given(DAYS)
def test_a_direction_has_the_sign_of_the_change(days):
    found = compared(days)
    said = found.direction != 0
    assert (np.sign(found.recent - found.baseline)[said] == found.direction[said]).all()
    assert np.isfinite([found.threshold, found.margin, found.change_margin]).all()


def test_people_simulated_together_get_the_verdicts_that_they_would_alone():
    numbers, seconds = 7 * np.arange(20), np.full(20, 60.0)
    people = np.random.default_rng(0).normal(70, 4, (8, 20)) - np.linspace(0, 30, 20)
    together = compare(Days(numbers, people, seconds, CLARITY)).direction
    alone = [compare(Days(numbers, each, seconds, CLARITY)).direction for each in people]
    assert together.any() and (together == alone).all()


@pytest.mark.parametrize("gap", [2, 7, 30])
def test_the_intervals_between_visits_hold_the_truth(gap):
    chance, held = np.random.default_rng(gap), []
    for _ in range(200):
        scores = 80 - 2 * gap * np.arange(12) / 30.44 + chance.normal(0, CLARITY.usual_spread, 12)
        days = counted([(gap, score, 600) for score in scores])
        found = compare_visits(days, compare(days).variation)
        truths = (found.per_month, -2), (found.since_first, -22 * gap / 30.44)
        held.append([each.interval[0] < truth < each.interval[1] for each, truth in truths])
    assert (np.mean(held, axis=0) >= 0.93).all()


def test_a_visit_that_has_recovered_ends_the_decline():
    scores = [80, 80, 80, 80, 40, 40, 80]
    assert list(compared([(30, each, 60) for each in scores]).direction) == [0, 0, 0, 0, -1, -1, 0]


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
        scores = [70 + swing * (-1) ** day - 14 * (day >= 20) for day in range(25)]
        return compared([(1, score, 120) for score in scores]).direction[-1]

    assert (direction(1), direction(7)) == (-1, 0)


@pytest.mark.parametrize(
    ("z", "freedom", "t"), [(1.96, 4, 2.776), (1.96, 30, 2.042), (3.2905, 10, 4.587)]
)
def test_student_t_matches_the_tables(z, freedom, t):
    assert student_t(z, np.array(float(freedom))) == pytest.approx(t, rel=0.003)
