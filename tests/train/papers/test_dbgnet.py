import json

import numpy as np
import pytest
import tensorflow as tf
from support.training import run, write_corpus

from voxgauge.features import FrontEnd
from voxgauge.models.bundle import Bundle
from voxgauge_train.papers.architectures import build, dbgnet
from voxgauge_train.papers.dbgnet.archimedes import TentMap, maximise
from voxgauge_train.papers.dbgnet.fitness import Fitness
from voxgauge_train.papers.dbgnet.gan import synthesise
from voxgauge_train.papers.dbgnet.selection import select
from voxgauge_train.papers.fitting.run_folder import RunFolder
from voxgauge_train.papers.fitting.start import Start
from voxgauge_train.papers.recipe import DescriptorPlan


@pytest.fixture
def table():
    """Only the first five of 40 columns tell the two classes apart."""
    rng = np.random.default_rng(0)
    rows, classes = rng.standard_normal((400, 40), np.float32), (np.arange(400) % 4 == 0) * 1
    rows[:, :5] += 2 * classes[:, None]
    return rows, classes


@pytest.fixture(scope="module")
def trained(tmp_path_factory, speech):
    folder = write_corpus(tmp_path_factory.mktemp("dbgnet"), speech, "typical", "severe")
    # 51 is the fewest for which the hidden layer is stored only in the network's file.
    tiny = ["descriptors.count=51", "descriptors.gan_steps=5", "max_steps=15", "batch_size=8"]
    output = run(
        *["fit", "dbgnet-fast", folder, "--out", folder / "run"],
        *["--hold-out", "typical0,severe0,severe1", *(f"--set={each}" for each in tiny)],
        "--set=learning_rate=0.0005",
    )
    run("export", folder / "run", "--out", folder / "tiny")
    return folder, output


def test_the_parameter_count_is_the_papers():
    weights = dbgnet.build(FrontEnd(), 2).trainable_weights
    assert round(sum(np.prod(weight.shape) for weight in weights) / 1e6, 2) == 7.33


@pytest.mark.parametrize("improved", [False, True])
def test_the_optimisers_beat_as_many_random_tries(improved):
    def nearness(points):
        return -np.square(points - np.linspace(0.2, 0.9, 8)).sum(axis=-1)

    rng = np.random.default_rng(0)
    found = maximise(nearness, 8, rng, improved=improved, population=30, iterations=200)
    assert nearness(found) > nearness(rng.random((6000, 8))).max()


def test_the_tent_map_stays_spread_out():
    rng = np.random.default_rng(0)
    tent = TentMap(rng.random(2000))
    for _ in range(300):
        tent.follow(rng.random((5, 3)))
        values = tent()
    assert np.histogram(values, 4, (0, 1))[0].min() > 400


@pytest.mark.parametrize("method", ["iaoa", "aoa", "filter"])
def test_selection_finds_the_telling_columns(table, method):
    chosen = select(*table, DescriptorPlan(selection=method, count=5), 0)
    assert np.count_nonzero(chosen.places < 5) >= 4
    assert chosen.fitness > select(*table, DescriptorPlan(selection="random", count=5), 0).fitness


def test_a_repeated_column_lowers_the_fitness(table):
    rows, classes = table
    rows[:, 1] = rows[:, 0]
    repeated, varied = Fitness((rows - rows.mean(0)) / rows.std(0), classes)(
        np.array([[0, 1], [0, 2]])
    )
    assert repeated < varied


def test_the_gan_imitates_the_class_asked_for(table):
    rows, classes = table
    made = synthesise(rows * 10, classes, np.ones(200, int), steps=400, seed=0) / 10
    assert made[:, :5].mean() == pytest.approx(2, abs=0.5)
    assert np.abs(made[:, 5:].mean(axis=0)).mean() < 0.4
    assert made.std(axis=0).mean() == pytest.approx(1, abs=0.4)


def test_the_bundle_is_right_about_unseen_speakers_and_no_synthetic_one_is_tested(trained):
    folder, output = trained
    assert "The GAN added 6 training examples" in output
    run("evaluate", folder / "tiny", folder, "--out", folder / "report")
    metrics = json.loads((folder / "report" / "metrics.json").read_text())
    assert metrics["clips"] + sum(metrics["declined"].values()) == 18
    assert list(metrics["classes"]) == ["typical", "dysarthric"]
    assert metrics["accuracy"] >= 0.9


@pytest.mark.parametrize("form", ["function", "gpu_function"])
def test_the_exported_loops_equal_the_keras_layers(trained, form):
    folder = RunFolder(trained[0] / "run")
    model, rng = build(folder.setup().recipe), np.random.default_rng(0)
    weights = [w + rng.uniform(0, 0.05, w.shape) * (w.size < 1e5) for w in folder.weights()]
    weights[-4].reshape(51, -1, 50)[:, :256] = 0  # So that the answer rests on the recurrent arms.
    model.set_weights(weights)
    step = tf.function(getattr(dbgnet.streaming_step(model, FrontEnd()), form), autograph=False)
    rows, keras_model = folder.calibration()[0][:, None, None], tf.function(model)
    odds = np.log([[step(row)["probabilities"], keras_model(row)] for row in rows])
    np.testing.assert_allclose(odds[:, 0], odds[:, 1], atol=1e-4)
    assert np.ptp(odds[:, 1], axis=0).max() > 1e-3


def test_the_weights_come_back_from_the_bundle(trained):
    folder, _ = trained
    assert (folder / "tiny" / "weights.npz").stat().st_size < 1_000_000
    expected = RunFolder(folder / "run").weights()
    for ours, theirs in zip(Start.find(folder / "tiny").weights, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=np.abs(theirs).max() / 200)
    assert len(Bundle.find(folder / "tiny").spec.training["descriptors"]) == 51
