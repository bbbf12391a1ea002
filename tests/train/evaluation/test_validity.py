import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from voxgauge.models.bundle import Bundle
from voxgauge_train.evaluation.validity.boundaries import fit_boundaries
from voxgauge_train.evaluation.validity.figures import GRADES
from voxgauge_train.evaluation.validity.findings import findings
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
            "words_per_s": 1 + number % 2,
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
    assert found["The gap: points from typical to severe speakers"].value == 45
    move, scored = (
        found["Largest move of a speaker, points: room"],
        found["Sentences still scored: room"],
    )
    assert (move.value, move.met, scored.value, scored.met) == (7, False, 0.75, False)
    assert "Speaker r with severity, words" not in found


def test_pace_and_garbling_are_measured_against_the_gap():
    clean = list(zip(LABELS, (90, 80, 60, 40), strict=True))
    slower = list(zip(LABELS, (88, 82, 52, 40), strict=True))
    garbled = [trials([("typical", 70)], "backwards"), trials([("typical", None)], "rhythm_only")]
    table = pd.concat([trials(clean), trials(slower, "slower"), *garbled]).astype({"score": float})
    found = {f.measure: f for f in findings(table, Bundle.find("clarity").spec)}
    mean = found["Mean move of a speaker, over the gap: slower"]
    largest = found["Largest move of a severity group, points: slower"]
    assert (mean.value, mean.met, largest.value, largest.met) == (3 / 50, True, 8, False)
    assert found["Fall of a typical speaker, over the gap: backwards"].value == 20 / 50
    assert found["Fall of a typical speaker, over the gap: rhythm only"].value == 1
    assert found["The same r from words per second alone, sentences"].value < 0
