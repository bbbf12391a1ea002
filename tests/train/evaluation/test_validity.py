import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from voxgauge.models.bundle import Bundle
from voxgauge_train.evaluation.validity.boundaries import fit_boundaries
from voxgauge_train.evaluation.validity.findings import GRADES, findings
from voxgauge_train.evaluation.validity.speakers import rated

LABELS = tuple(GRADES)


def trials(scores, condition="clean"):
    """Two sentences for each (label, score), which is one speaker."""
    return pd.DataFrame(
        {"set": "graded", "condition": condition, "clip": f"{number}-{take}", "kind": "sentence"}
        | {
            "speaker": f"s{number}",
            "session": "1",
            "label": label,
            "score": score,
            "severity": None,
        }
        for number, (label, score) in enumerate(scores)
        for take in range(2)
    )


@given(st.lists(st.floats(0, 100), min_size=4, max_size=4), st.floats(20, 100))
def test_boundaries_fall_and_never_call_healthy_voices_mild(scores, floor):
    boundaries = fit_boundaries(pd.DataFrame({"label": LABELS, "score": scores}), LABELS, floor)
    assert list(boundaries) == sorted(boundaries, reverse=True)
    assert boundaries[0] <= floor + 0.05


def test_a_speaker_is_rated_by_boundaries_fitted_without_them():
    table = trials([("typical", 90), ("moderate", 60), ("severe", 20), ("severe", 43)])
    spec = Bundle.find("clarity").spec
    speakers = table.groupby("speaker").agg({"label": "first", "score": "mean"})
    fitted = replace(
        spec, scale=replace(spec.scale, boundaries=fit_boundaries(speakers, LABELS, 85))
    )
    record = {"calibration": {"speakers": list(speakers.index), "floor": 85}}
    assert rated(table, replace(fitted, training={})).rating["s3"] == "severe"
    assert rated(table, replace(fitted, training=record)).rating["s3"] == "moderate"


def test_findings_measure_what_they_name():
    clean = list(zip(LABELS, (90, 75, 60, 45), strict=True))
    in_a_room = list(zip(LABELS, (88, None, 67, 45), strict=True))
    table = pd.concat([trials(clean), trials(in_a_room, "room")])
    found = {f.measure: f for f in findings(table, Bundle.find("clarity").spec)}
    assert found["Speaker r with severity, sentences"].value == pytest.approx(1)
    assert found["Points from typical to severe speakers"].value == 45
    move, scored = found["Largest move of a speaker: room"], found["Sentences still scored: room"]
    assert (move.value, move.met, scored.value, scored.met) == (7, False, 0.75, False)
    assert "Speaker r with severity, words" not in found
