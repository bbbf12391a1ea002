import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from support.sweeps import Experiment

from voxgauge import SettingsError
from voxgauge.comparison import Trial, compare
from voxgauge.comparison.intervals import holm
from voxgauge.comparison.page import render_page
from voxgauge.comparison.table import csv_text


def test_intervals_cover_the_true_benefit_and_threshold():
    experiment, rng = Experiment(sentences=10), np.random.default_rng(0)
    truth, covered = experiment.true_srt_db(), []
    for _ in range(500):
        first, second = compare(experiment.trials(rng)).settings
        benefit, srt = second.benefit_db, first.srt_db
        covered.append([benefit.low <= 3 <= benefit.high, srt.low <= truth <= srt.high])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.025)


def test_pairing_narrows_the_interval_and_the_baseline_sets_the_sign():
    trials = Experiment().trials(np.random.default_rng(0))
    paired = compare(trials).settings[1]
    apart = compare(replace(t, sentence=t.setting + t.sentence) for t in trials).settings[1]
    assert (paired.real, paired.shared_sentences, apart.shared_sentences) == (True, 20, 0)
    widths = [each.benefit_db.high - each.benefit_db.low for each in (paired, apart)]
    assert widths[0] < widths[1] / 2
    turned = compare(trials, baseline=" b").settings[1]
    assert turned.benefit_db.value == pytest.approx(-paired.benefit_db.value)
    with pytest.raises(SettingsError, match="there are A, B"):
        compare(trials, baseline="C")


def test_equal_data_differ_by_nothing():
    own = [t for t in Experiment().trials(np.random.default_rng(0)) if t.setting == "A"]
    copy = compare([*own, *(replace(t, setting="copy") for t in own[::-1])]).settings[1]
    assert (copy.benefit_db.value, copy.real) == (pytest.approx(0, abs=1e-4), False)


@pytest.mark.parametrize(
    ("snrs", "sign", "note"),
    [
        ((2, 5, 10), 1, "do not span.*lower ones"),
        ((-20, -15, -10), 1, "do not span.*higher ones"),
        ((-3,), 1, "One SNR does not span"),
        ((-10, -5, 0, 5), -1, "falls as the SNR rises"),
    ],
)
def test_no_threshold_is_guessed_outside_the_data(snrs, sign, note):
    trials = Experiment(snrs=snrs).trials(np.random.default_rng(0))
    first, second = compare(replace(t, snr=sign * t.snr) for t in trials).settings
    assert (first.srt_db, second.srt_db, second.benefit_db) == (None, None, None)
    assert re.search(note, first.note)
    assert (second.difference.low > 0, second.real) == (True, True)


def test_without_snrs_it_is_the_paired_t_test():
    scores = {"aid A": [60, 62, 55, 70], "Aid  B ": [64, 63, 60, 76]}
    trials = [
        Trial(setting=name, score=score, sentence=f"s{index}")
        for name, row in scores.items()
        for index, score in enumerate(row)
    ]
    trials.append(Trial(setting="aid b", score=None, reason="cut_short"))
    second = compare(trials).settings[1]
    assert (second.setting, second.trials, second.left_out) == ("Aid B", 4, {"cut_short": 1})
    reach = 3.1824 * np.std([4, 1, 5, 6], ddof=1) / 2
    assert (second.difference.low, second.difference.high) == pytest.approx(
        (4 - reach, 4 + reach), abs=1e-3
    )
    assert second.p_value == pytest.approx(0.0342, abs=2e-4)
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


@pytest.mark.filterwarnings("error")
@given(
    st.lists(
        st.builds(
            Trial,
            setting=st.sampled_from("AB"),
            score=st.none() | st.sampled_from([0, 50, 100]) | st.floats(0, 100),
            snr=st.none() | st.integers(-3, 3),
            sentence=st.none() | st.sampled_from("xyz"),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_any_trials_give_finite_figures_inside_the_data(trials):
    result = compare(trials)
    for setting in result.settings:
        if setting.srt_db:
            assert setting.points[0].snr <= setting.srt_db.value <= setting.points[-1].snr
    assert "nan" not in csv_text({"": result}) + render_page({"": result})
