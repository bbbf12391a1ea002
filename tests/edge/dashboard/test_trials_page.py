from datetime import timedelta

import msgspec
import numpy as np
import pytest
from support.records import EPOCH
from support.sweeps import Experiment

from voxgauge import SettingsError
from voxgauge.comparison import compare, table
from voxgauge.comparison.results_file import Columns, read_trials
from voxgauge.dashboard.trials import ListedTrial, TrialAnalysis
from voxgauge.dashboard.trials_page import analyse


def listed(label="A", minute=0, **fields):
    return ListedTrial(start=EPOCH + timedelta(minutes=minute), label=label, **fields)


def test_the_view_and_the_page_agree_with_compare_on_the_csv(tmp_path):
    made = Experiment(sentences=8).trials(np.random.default_rng(0))
    trials = [
        listed(each.setting, minute, score=each.score, snr=each.snr, reference=each.sentence)
        for minute, each in enumerate(made)
    ]
    trials.append(listed("B", 999, score=1, left=1, snr=10, reference="0", dead_ear="right"))
    (tmp_path / "trials.csv").write_text(analyse(TrialAnalysis(trials[::-1], "csv")), "utf-8")
    (read,) = read_trials([tmp_path / "trials.csv"], Columns())[0].values()
    findings = list(table.findings(compare(read)))
    assert findings == [*table.findings(compare(made)), "B: Trials left out: 1 (right ear silent)."]
    for output in ("view", "page"):
        html = analyse(TrialAnalysis(trials[::-1], output))
        assert all(finding in html for finding in findings)
        assert "Benefit over A in dB" in html
    assert "A is worse than B" in analyse(TrialAnalysis(trials, baseline=" b"))


def test_a_rig_with_one_ear_is_compared_and_told_so():
    html = analyse(TrialAnalysis([listed(score=40, left=40, dead_ear="right")]))
    assert "A: The right ear was silent in every trial." in html
    assert '"left">40.0<' in html
    assert '"right">silent<' in html


@pytest.mark.parametrize(
    "other",
    [
        {"hearing_loss": "mild"},
        {"reference": "a.wav"},
        {"full_scale_db_spl": 110},
        {"model_version": "2"},
        {"target": "louder"},
        {"snr": 0},
    ],
)
def test_unlike_scores_are_kept_apart(other):
    trials = [listed(score=50), listed(score=60), listed(score=90, **other)]
    assert analyse(TrialAnalysis(trials, baseline="absent")).count("<h3>") == 2


def test_too_many_labels_or_trials_are_refused_and_the_csv_still_comes():
    trials = [listed(str(number), score=50) for number in range(101)]
    with pytest.raises(SettingsError, match="101 labels"):
        analyse(TrialAnalysis(trials))
    assert analyse(TrialAnalysis(trials, "csv")).count("\n") == 102
    with pytest.raises(msgspec.ValidationError, match="length"):
        msgspec.convert({"trials": msgspec.to_builtins(trials * 50)}, TrialAnalysis)
