import shutil

import pytest
import yaml

from voxgauge import BundleError, Scorer
from voxgauge.descriptors import NAMES, probe_row
from voxgauge.models.bundle import SHIPPED, Bundle, shipped_models
from voxgauge.models.spec import Scale


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "lstm", tmp_path / "mine")


def edit(folder, change):
    fields = yaml.safe_load((folder / "model.yaml").read_text())
    change(fields)
    (folder / "model.yaml").write_text(yaml.safe_dump(fields))


@pytest.mark.parametrize("name", shipped_models())
def test_shipped_bundles_pass_their_self_test_and_have_a_card(name):
    bundle = Bundle.find(name.upper())
    described = bundle.spec.context == "descriptors"
    assert bundle.load(probe_row() if described else None).width == (
        len(NAMES) if described else bundle.spec.front_end.width
    )
    assert (bundle.folder / "README.md").stat().st_size
    assert (bundle.folder / bundle.spec.network.file).stat().st_size < 10e6


def test_a_users_folder_works_like_a_shipped_model(folder, speech):
    edit(folder, lambda fields: fields.update(name="mine"))
    results = Scorer(models=["lstm", folder]).push(speech[:64_000])
    shipped, mine = ([r.score for r in results if r.model == name] for name in ("lstm", "mine"))
    assert shipped == mine != []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: f.update(format=2), "has format 2"),
        (lambda f: f.update(name="a/#"), r"\$\.name"),
        (lambda f: f.update(colour=1), "unknown field `colour`"),
        (lambda f: f.update(hop_frames=15), "multiple of 1024"),
        (lambda f: f.update(hop_frames=32), "neither the hop nor the window"),
        (lambda f: f["front_end"].update(cepstra=13), "does not run as model.yaml describes"),
        (lambda f: f["network"].update(file="../cnn/model.tflite"), r"network\.file"),
        (lambda f: f["network"].update(known_answer={"probabilities": [2] * 4}), "known-answer"),
        (lambda f: f.update(scale={"labels": ["a", "b"], "values": [1, 0]}), "needs 2 values"),
    ],
)
def test_a_wrong_description_gets_one_line(folder, change, cause):
    edit(folder, change)
    with pytest.raises(BundleError, match=cause) as caught:
        Bundle.find(folder).load()
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.tflite", b"TFL3", "checksum"),
        ("model.tflite", None, "No such file"),
        ("model.yaml", b"a: [\xff", "model.yaml"),
        ("model.yaml", b"", "Expected `object`"),
        ("model.yaml", None, "No such file"),
    ],
)
def test_a_damaged_file_gets_one_line(folder, name, content, cause):
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_bytes(content)
    with pytest.raises(BundleError, match=cause) as caught:
        Bundle.find(folder).load()
    assert "\n" not in str(caught.value)


def test_an_unknown_name_lists_the_models():
    with pytest.raises(BundleError, match=r"one of .*cnn.*lstm"):
        Bundle.find("cnnn")


def test_boundaries_give_the_class_and_its_probabilities():
    scale = Scale(labels=("a", "b", "c"), boundaries=(80, 40), spread=5)
    assert [scale.severity(score, {}) for score in (100, 80, 79, 39)] == ["a", "a", "b", "c"]
    assert scale.probabilities(80) == pytest.approx([0.5, 0.5, 0], abs=1e-6)
