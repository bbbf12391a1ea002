from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge_train.data.corpora import Clip
from voxgauge_train.errors import CorpusError, RecipeError
from voxgauge_train.papers.fitting import schedule
from voxgauge_train.papers.fitting.run_folder import Epoch
from voxgauge_train.papers.fitting.targets import balancing_weights, targets
from voxgauge_train.papers.recipe import load_recipe, shipped_recipes


@pytest.mark.parametrize("name", shipped_recipes())
def test_shipped_recipes_keep_speakers_apart_on_the_default_scale(name):
    recipe = load_recipe(name)
    assert recipe.split.by == "speaker"
    assert recipe.scale.values == (
        (100, 0) if "dysarthric" in recipe.labels else (100, 66.7, 33.3, 0)
    )


def test_overrides_reach_nested_fields():
    recipe = load_recipe("lstm", ["split.by=clip", "learning_rate=1e-4", "labels=[a, b, c]"])
    assert (recipe.split.by, recipe.split.test_share) == ("clip", 0.3)
    assert (recipe.learning_rate, recipe.scale.values) == (0.0001, (100, 50, 0))


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("epoch=3", "the nearest is 'epochs'"),
        ("epochs=0", "epochs"),
        ("epochs", "KEY=VALUE"),
        ("epochs.most=3", "has no fields"),
        ("values=[100, 0]", "one number for each label"),
        ("values=[0, 30, 60, 100]", "must fall"),
        ("labels=[one]", "two or more"),
    ],
)
def test_a_bad_recipe_names_its_fault(override, cause):
    with pytest.raises(RecipeError, match=cause):
        load_recipe("cnn", [override])


@given(st.floats(0, 100))
def test_a_soft_target_expects_its_score_from_neighbouring_classes(score):
    recipe = load_recipe("cnn-fast")
    (row,) = targets([Clip(Path("a"), "s", "mild", extra={"score": str(score)})], recipe)
    assert row.sum() == pytest.approx(1)
    assert row @ recipe.scale.values == pytest.approx(score, abs=1e-3)
    assert np.ptp(np.flatnonzero(row)) <= 1


def test_labels_are_used_unless_the_recipe_asks_for_scores():
    clips = [Clip(Path("a"), "s", "mild", extra={"score": "0"}), Clip(Path("b"), "s")]
    rows = targets(clips, load_recipe("cnn", ["unlabelled_as=typical"]))
    assert rows.tolist() == [[0, 1, 0, 0], [1, 0, 0, 0]]


@pytest.mark.parametrize(
    ("label", "extra", "cause"),
    [(None, {}, "no label"), ("bad", {}, "'bad' is not one"), ("mild", {"score": "140"}, "'140'")],
)
def test_a_clip_without_a_usable_target_is_refused(label, extra, cause):
    with pytest.raises(CorpusError, match=cause):
        targets([Clip(Path("a"), "s", label, extra=extra)], load_recipe("cnn-fast"))


def test_class_weights_give_classes_equal_totals():
    rows = np.eye(2, dtype=np.float32)[[0, 0, 0, 1]]
    assert (rows * balancing_weights(rows)).sum(axis=0) == pytest.approx([2, 2])


def history(losses):
    rest = {"learning_rate": 0, "loss": 0, "accuracy": 0, "validation_accuracy": 0, "seconds": 0}
    return [Epoch(epoch=n, steps=n, validation_loss=x, **rest) for n, x in enumerate(losses, 1)]


def test_the_papers_cnn_halves_after_five_bad_epochs_and_stops_after_ten():
    recipe = load_recipe("cnn")
    runs = [history([1.0] + [2.0] * bad) for bad in (0, 4, 5, 9, 10)]
    rates = [schedule.learning_rate(recipe, run, 0, 100) for run in runs]
    assert rates == [0.001, 0.001, 0.0005, 0.0005, 0.00025]
    assert [schedule.is_finished(recipe, run, 100) for run in runs] == [False] * 4 + [True]
    assert [schedule.keeps_latest(recipe, run) for run in runs] == [True] + [False] * 4


def test_the_cosine_schedule_warms_up_and_ends_near_zero_at_the_step_cap():
    recipe = load_recipe("cnn", ["schedule=cosine", "max_steps=200"])
    total = schedule.total_steps(recipe, clips=10_000)
    rates = [schedule.learning_rate(recipe, [], step, total) for step in range(total)]
    assert total == 200
    assert rates[0] < max(rates) == pytest.approx(0.001, rel=0.01)
    assert rates[-1] < 1e-6
