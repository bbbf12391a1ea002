import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import yaml
from support.training import run, write_corpus

from voxgauge_train.data.corpora import read_corpus
from voxgauge_train.papers.fitting.fit import fit
from voxgauge_train.papers.fitting.run_folder import RunFolder
from voxgauge_train.papers.fitting.start import Start
from voxgauge_train.papers.recipe import load_recipe

TINY = ["labels=[clear, muffled]", "batch_size=8", "split.validation_share=0.3"]


def settings(*extra):
    return [f"--set={override}" for override in (*TINY, *extra)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, speech):
    return write_corpus(tmp_path_factory.mktemp("corpus"), speech, "clear", "muffled")


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    fitting = ["fit", "lstm", corpus, "--out", folder / "run", "--hold-out", "clear0,muffled0"]
    assert "skipped 1 unreadable" in run(*fitting, *settings("epochs=12", "learning_rate=0.005"))
    run("export", folder / "run", "--out", folder / "tiny", "--terms", "tests only")
    return folder


def test_a_fitted_model_is_right_about_unseen_speakers_through_the_runtime(corpus, trained):
    output = run("evaluate", trained / "tiny", corpus, "--out", trained / "report", "--record")
    metrics = json.loads((trained / "report" / "metrics.json").read_text())
    assert "unseen speakers" in output
    assert list(metrics["speakers"]) == ["clear0", "muffled0"]
    assert metrics["accuracy"] >= 0.9
    assert np.sum(metrics["confusion"]) + sum(metrics["declined"].values()) == 12
    assert (trained / "report" / "confusion.png").read_bytes().startswith(b"\x89PNG")
    text = (trained / "tiny" / "model.yaml").read_text()
    assert yaml.safe_load(text)["results"][corpus.name]["measured_on"] == "unseen speakers"
    assert str(corpus.parent) not in text


def test_quantizing_keeps_the_scores(corpus, trained, tmp_path):
    run("export", trained / "run", "--out", tmp_path / "float", "--precision", "float32")
    scores = []
    for bundle in (trained / "tiny", tmp_path / "float"):
        run("evaluate", bundle, corpus, "--test-part-of", trained / "run", "--out", tmp_path)
        speakers = json.loads((tmp_path / "metrics.json").read_text())["speakers"]
        scores.append([speaker["score"] for speaker in speakers.values()])
    assert scores[0] == pytest.approx(scores[1], abs=1)


def test_training_speakers_are_never_passed_off_as_unseen(corpus, trained):
    seen = corpus / "seen.csv"
    seen.write_text("path,speaker,label\nclear1.wav,CLEAR1,clear\nclear5.wav,CLEAR1,clear\n")
    assert "was trained on every one" in run("evaluate", trained / "tiny", seen, fails=True)
    assert ": speakers heard in training" in run(
        "evaluate", trained / "tiny", seen, "--include-seen"
    )


def test_a_run_folder_is_not_resumed_with_other_settings(corpus, trained):
    output = run("fit", "lstm", corpus, "--out", trained / "run", *settings(), fails=True)
    assert "holds a run that differs" in output


def test_a_stopped_run_on_two_corpora_resumes_to_the_same_weights(corpus, tmp_path):
    noise = tmp_path / "noise"
    noise.mkdir()
    for seed in range(3):
        hiss = np.random.default_rng(seed).normal(0, 0.1, 16_000)
        soundfile.write(noise / f"{seed}.wav", hiss, 16_000)
    quick = ["crop_frames=[24, 24]", "epochs=2", "augmented_copies=1", "mixed_bfloat16=false"]
    recipe, whole = load_recipe("cnn-fast", [*TINY, *quick]), read_corpus(corpus)
    corpora = [replace(whole, clips=whole.clips[:12]), replace(whole, clips=whole.clips[-12:])]

    def train(name, report):
        cache = tmp_path / "cache"
        return fit(recipe, corpora, tmp_path / name, cache=cache, noise=noise, report=report)

    def interrupt(line):
        if line.startswith("epoch"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("stopped", interrupt)
    assert len(RunFolder(tmp_path / "stopped").history()) == 1
    lines = []
    resumed, straight = train("stopped", lines.append), train("straight", print)
    assert sum(line.startswith("epoch") for line in lines) == 1
    assert len(resumed.setup().speakers) == 6
    for ours, theirs in zip(resumed.weights(), straight.weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_fitting_from_a_bundle_keeps_its_skill_and_remembers_whom_it_heard(
    corpus, trained, tmp_path
):
    lessons = settings("max_steps=1", "learning_rate=1e-5", "split.test_share=0")
    clinic = corpus / "clinic.csv"
    clinic.write_text("path,speaker,label\nclear0.wav,Ana,clear\nmuffled0.wav,Ben,muffled\n")
    run("fit", "lstm", clinic, "--from", trained / "tiny", "--out", tmp_path / "run", *lessons)
    before, after = RunFolder(trained / "run"), RunFolder(tmp_path / "run")
    moves = [np.abs(a - b).max() for a, b in zip(before.weights(), after.weights(), strict=True)]
    assert 0 < max(moves) < 1e-4
    assert set(after.setup().speakers) == {"Ana", "Ben", *before.setup().speakers}
    assert after.setup().parent.terms == "tests only"


def test_other_labels_get_a_new_output_layer(trained):
    start = Start.find(trained / "run")
    assert len(start.weights_for(load_recipe("lstm"))) == len(start.weights) - 2


def test_mistakes_get_one_line(corpus, trained, tmp_path):
    for arguments, cause in [
        (["fit", "cnm", corpus, "--out", tmp_path], "no recipe 'cnm'"),
        (["fit", "cnn", tmp_path / "nowhere", "--out", tmp_path], "no such file"),
        (["fit", "cnn", corpus, "--out", tmp_path], "'clear' is not one of the recipe's labels"),
        (
            ["fit", "cnn", corpus, "--from", trained / "tiny", "--out", tmp_path],
            "architecture lstm",
        ),
        (["fit", "cnn", corpus, "--from", "clarity", "--out", tmp_path], "cannot be trained"),
        (["export", corpus, "--out", tmp_path], "not a folder that fit wrote"),
        (["export", trained / "run", "--out", tmp_path / "my model"], "cannot be named"),
        (["evaluate", "cnn", corpus], "'clear' is not one of the model's"),
    ]:
        assert cause in run(*arguments, fails=True).splitlines()[-1]


def test_help_does_not_wait_for_tensorflow():
    script = (
        "import sys; from voxgauge_train.cli import main;"
        "main(['--help'], standalone_mode=False); sys.exit('tensorflow' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert all(command in done.stdout for command in ("fit", "export", "evaluate"))
