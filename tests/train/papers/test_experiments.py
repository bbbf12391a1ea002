import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.training import run, write_corpus

from voxgauge_train.data.activity import active_frames
from voxgauge_train.data.corpora import Clip
from voxgauge_train.papers.architectures import build
from voxgauge_train.papers.experiments.folds import UNITS, splits
from voxgauge_train.papers.experiments.outcome import Outcome, pooled
from voxgauge_train.papers.experiments.plan import Size, arms, load_plan, shipped_plans
from voxgauge_train.papers.fitting.preprocess import preprocessed
from voxgauge_train.papers.recipe import load_recipe

TINY = ["--small", "--set=max_steps=2", "--set=batch_size=4", "--set=mixed_bfloat16=false"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, speech):
    folder = tmp_path_factory.mktemp("corpus")
    return write_corpus(folder, speech, "typical", "severe", pause_samples=12_000)


def experiment(name, corpus, *options, fails=False):
    out = corpus / "results" / name
    output = run("experiment", name, corpus, "--out", out, *options, fails=fails)
    return output if fails else (out, json.loads((out / "results.json").read_text())["rows"])


@pytest.mark.parametrize("name", shipped_plans())
def test_every_variant_has_a_recipe_of_its_own_at_both_sizes(name):
    plan = load_plan(name)
    for size in (plan.full, plan.small):
        found = [(arm.recipe, arm.variant.sex) for arm in arms(plan, size)]
        assert len(set(found)) == len(found) > 0


@given(
    st.lists(st.integers(2, 4), min_size=2, max_size=4),
    st.sampled_from(["random", "speakers"]),
    st.integers(2, 6),
)
def test_folds_test_each_clip_once_and_apart_from_its_take_or_speaker(sizes, protocol, count):
    clips = [
        Clip(Path(f"{label}-{n}-{take}-{mic}"), f"{label}-{n}", str(label), take=str(take))
        for label, speakers in enumerate(sizes)
        for n in range(speakers)
        for take in range(4)
        for mic in ("head", "array")
    ]
    found = splits(clips, load_recipe("cnn"), protocol, Size(folds=count, speaker_folds=count))
    assert sorted(c.path for split in found for c in split.test) == sorted(c.path for c in clips)
    for split in found:
        heard = set(map(UNITS[protocol], split.training + split.validation))
        assert heard.isdisjoint(map(UNITS[protocol], split.test))
        assert len({clip.label for clip in split.training}) == len(sizes)


def test_figures_are_pooled_and_speakers_widen_the_interval():
    truth, predicted = [0] * 60 + [1] * 40, [0] * 80 + [1] * 20
    rest = {"setup_digest": "", "seed": 0, "parameters": 1, "training_cpu_s": 1, "testing_cpu_s": 1}
    by_take, by_speaker = (
        pooled(
            "a", "random", ("x", "y"), [Outcome(units=u, truth=truth, predicted=predicted, **rest)]
        )
        for u in ([str(n) for n in range(100)], [str(n // 20) for n in range(100)])
    )
    assert (by_take.accuracy, by_take.balanced_accuracy, by_take.largest_class) == (0.8, 0.75, 0.6)
    assert by_take.classes["y"] == {"accuracy": 0.8, "precision": 1, "recall": 0.5, "f1": 2 / 3}
    assert by_take.interval == pytest.approx((0.72, 0.88), abs=0.015)
    assert by_speaker.interval[0] < 0.5


def test_preprocessing_cuts_what_it_says():
    rng = np.random.default_rng(0)
    clip = np.concatenate([rng.normal(0, level, 16_384) for level in (1e-3, 0.2, 1e-3)])
    pauses, _ = preprocessed(clip, active_frames(clip), ["non_speech"])
    assert len(pauses) > 24_000
    assert np.abs(pauses).max() < 0.01
    trimmed, _ = preprocessed(clip, active_frames(clip), ["trim", "normalise"])
    assert (len(trimmed), trimmed.std()) == (16_384, pytest.approx(1))


def test_fine_tuning_from_women_to_men_then_labelling_and_resuming(corpus):
    options = [*TINY, "--only", "female-to-male"]
    out, rows = experiment("cnn-sex", corpus, *options, "--label", corpus)
    assert [row["variant"] for row in rows] == ["female", "female-to-male"]
    setup = json.loads((out / "trials/female-to-male/random/seed0-1/run.json").read_text())
    assert setup["parent"]["speakers"] == ["severe0", "severe2", "typical0", "typical2"]
    assert set(setup["test_speakers"]).isdisjoint(setup["parent"]["speakers"])
    assert len((out / f"labels-{corpus.name}.csv").read_text().splitlines()) == 49
    assert (out / "female-random.png").read_bytes().startswith(b"\x89PNG")
    assert experiment("cnn-sex", corpus, *options)[1] == rows
    assert "other settings" in experiment("cnn-sex", corpus, *options, "--set=epochs=1", fails=True)


@pytest.mark.parametrize(
    ("name", "variant", "refusal"),
    [
        ("cnn-ablation", "depth-4", "only 3 convolutions"),
        ("lstm", "non-speech", "needs a whole clip"),
    ],
)
def test_research_only_variants_run_and_export_refuses_them(corpus, name, variant, refusal):
    out, (row,) = experiment(name, corpus, *TINY, "--only", variant, "--split", "random")
    assert np.sum(row["confusion"]) >= 10
    trial = out / "trials" / variant / "random" / "seed0-1"
    assert refusal in run("export", trial, "--out", out / "bundle", fails=True)


def test_selection_is_compared_over_seeds_and_unseen_speakers(corpus):
    only = ["--only", "top-30-iaoa", "--only", "top-30-random", "--set=descriptors.windows=1"]
    _, rows = experiment("selection", corpus, "--small", "--seeds", "2", *only)
    assert [row["trials"] for row in rows] == [2, 4, 2, 4]
    assert np.sum(rows[1]["confusion"]) == 2 * 48
    assert rows[1]["accuracy"] > 0.85
    assert rows[1]["fitness"] > rows[3]["fitness"]


def test_a_stock_network_takes_a_second_of_features():
    model = build(load_recipe("image-network"))
    assert model.count_params() == 2_257_984 + 2 * 1281
    assert model(np.zeros((1, 64, 128), np.float32)).shape == (1, 2)


def test_mistakes_get_one_line(corpus):
    assert "no experiment 'cnm'" in experiment("cnm", corpus, fails=True)
    assert "choose from log-mel" in experiment("cnn", corpus, "--only", "mel", fails=True)
