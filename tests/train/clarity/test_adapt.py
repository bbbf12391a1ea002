"""Adapting the default model to a user's own labels, and evaluating on continuous ratings."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from voxgauge import score_file
from voxgauge.models.bundle import Bundle
from voxgauge_train.clarity.adapt import Adaptation, Hearing
from voxgauge_train.cli import main
from voxgauge_train.data.corpora import Clip
from voxgauge_train.evaluation.validity.slurring import slurred

LEVELS = (0, 0.1, 0.5, 0.6, 0.9, 1)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, speech):
    folder = tmp_path_factory.mktemp("clinic")
    for speaker, level in enumerate(LEVELS):
        for take in range(2):
            start = (speaker + 3 * take) * 16_000
            samples = slurred(speech[start : start + 64_000], 2 * level)
            soundfile.write(folder / f"{speaker}-{take}.wav", samples, 16_000)
    return folder


def manifest(folder, column, values):
    rows = [f"{n}-{take}.wav;p{n};{value}" for n, value in enumerate(values) for take in range(2)]
    path = folder / f"{column}.csv"
    path.write_text("\n".join([f"path;speaker;{column}", *rows]))
    return path


def test_ratings_move_the_score_and_the_bundle_gives_what_was_fitted(folder):
    ratings = [60 - 50 * level for level in LEVELS]
    rated = manifest(folder, "Intelligibility", [f"{r:.1f} %".replace(".", ",") for r in ratings])
    done = run("fit", "clarity", rated, "--out", folder / "ours")
    before, after = map(float, re.findall(r"([\d.]+) points off", done.output))
    assert after < before / 2
    ours, shipped = Bundle.find(folder / "ours").spec, Bundle.find("clarity").spec
    assert (ours.name, ours.scale.labels) == ("ours", ())
    assert ours.version != shipped.version
    scores = [
        np.mean(
            [score_file(folder / f"{n}-{take}.wav", model=folder / "ours").score for take in (0, 1)]
        )
        for n in range(len(LEVELS))
    ]
    assert np.abs(np.subtract(scores, ratings)).mean() <= after + 0.5
    assert "every one of these speakers" in run("evaluate", folder / "ours", rated).output


def test_classes_of_ones_own_become_the_severities(folder):
    graded = manifest(folder, "label", ["High", "high", "mid", "mid", "low", "low"])
    assert "not one of the model's" in run("fit", "clarity", graded, "--out", folder / "x").output
    assert (
        run("fit", "clarity", graded, "--labels", "high, mid, low", "--out", folder / "x").exit_code
        == 0
    )
    assert score_file(folder / "0-0.wav", model=folder / "x").severity == "high"
    assert score_file(folder / "5-0.wav", model=folder / "x").severity != "high"


def test_evaluate_takes_ratings_in_either_direction(folder):
    rated = manifest(folder, "rating", [1 + 4 * level for level in LEVELS])
    assert run("evaluate", "clarity", rated, "--out", folder / "report").exit_code == 0
    figures = json.loads((folder / "report" / "metrics.json").read_text())
    assert figures["speakers"] == 6
    assert figures["speaker_r"] < -0.8


@pytest.mark.parametrize(
    ("values", "cause"),
    [(["50", "n/a"], "'n/a', is not a number"), (["50", "60", "70"], "needs 4 scored speakers")],
)
def test_a_corpus_that_cannot_be_learnt_from_is_refused_with_the_cause(folder, values, cause):
    done = run("fit", "clarity", manifest(folder, "rating", values), "--out", folder / "no")
    assert done.exit_code
    assert cause in done.output
    assert not (folder / "no").exists()


def test_scatter_between_clips_does_not_pull_speakers_toward_the_middle():
    rng, levels = np.random.default_rng(0), np.repeat([85.0, 80, 70, 55, 45, 35], 100)
    clips = [Clip(Path(f"{n}.wav"), f"p{n // 100}") for n in range(len(levels))]
    scores = (levels + rng.normal(0, 15, len(levels))) / 100
    rows = np.c_[np.ones(len(levels)), scores, rng.normal(size=(len(levels), 5))]
    adaptation = Adaptation(Hearing(clips, rows, 0 * rows), dict(zip(clips, levels, strict=True)))
    means = adaptation.left_out_scores().reshape(6, -1).mean(axis=1)
    assert means == pytest.approx(levels[::100], abs=5)
