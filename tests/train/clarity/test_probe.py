import numpy as np
import pandas as pd
import pytest

from voxgauge_train.clarity.graded import PLAIN, Graded
from voxgauge_train.clarity.probe import SEVERE, TYPICAL, Evidence, Penalties
from voxgauge_train.clarity.studio import HEARINGS, RECORD
from voxgauge_train.clarity.takes import Kind

LABELS = ("typical",) * 3 + ("severe",) * 3


def evidence(rng, spoiled=0.0):
    """Rows are (unclear sounds, slowness, nothing). As in a clinic, the severe are also slow."""
    records = np.zeros(300 * HEARINGS, RECORD)
    records["degree"] = np.repeat(rng.random(300) * (np.arange(300) >= 100), HEARINGS)
    records["kind"] = np.where(records["degree"] > 0, Kind.VOCODED, Kind.RECORDED)
    simulated = rng.normal(0, 0.3, (len(records), 3))
    simulated[:, 0] += 2 * records["degree"]
    about, rows = [], []
    for speaker, label in enumerate(LABELS):
        for clip in range(20):
            row = rng.normal(0, 0.3, 3) + (label == "severe") * np.array([1, 3, 0])
            row[2] += spoiled * (speaker == 0)
            for change, move in (PLAIN, 0), ("slower", 2):
                about.append((100 * speaker + clip, f"s{speaker}", label, "sentence", change))
                rows.append(row + np.array([0, move, 0]))
    table = pd.DataFrame(about, columns=["clip", "speaker", "label", "kind", "change"])
    return Evidence(simulated, records, Graded(table, np.array(rows)), Penalties())


def test_the_probe_follows_the_sounds_though_pace_alone_would_tell_the_speakers_apart():
    probe = evidence(np.random.default_rng(0)).probe()
    assert probe @ [1, 0, 0, 0] == pytest.approx(TYPICAL, abs=0.03)
    # The scale suits new speakers, so those it was fitted on lie a little further out.
    assert SEVERE - 0.06 < probe @ [1, 1, 3, 0] < SEVERE
    assert abs(probe @ [0, 0, 2, 0]) < 0.05 * (TYPICAL - SEVERE)


def test_a_speaker_who_is_left_out_has_no_part_in_the_probe():
    usual, spoiled = (evidence(np.random.default_rng(0), by) for by in (0, 5))
    assert spoiled.probe(["s0"]) == pytest.approx(usual.probe(["s0"]))
    assert spoiled.probe() != pytest.approx(usual.probe())
