import json
import shutil

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from safetensors.numpy import save_file

from voxgauge.gate.detector import FRONT_END, GATE_FILE, GateSpec
from voxgauge.models.bundle import Bundle, read_spec
from voxgauge.models.known_answer import load_verified
from voxgauge.tasks.recogniser import Recogniser
from voxgauge_train.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def random_whisper(folder, rng, width=64):
    """One layer, in the names and shapes of the real checkpoint."""
    shapes = {"conv1": (width, 80, 3), "conv2": (width, width, 3), "embed_positions": (100, width)}
    layer = {f"self_attn.{part}_proj": (width, width) for part in ("q", "k", "v", "out")}
    layer |= {"fc1": (16, width), "fc2": (width, 16)}
    layer |= {"self_attn_layer_norm": (width,), "final_layer_norm": (width,)}
    weights = {}
    for name, shape in (shapes | {f"layers.0.{k}": v for k, v in layer.items()}).items():
        weights[f"model.encoder.{name}.weight"] = rng.normal(0, 0.05, shape).astype(np.float32)
        weights[f"model.encoder.{name}.bias"] = np.zeros(shape[0], np.float32)
    save_file(weights, folder / "model.safetensors")


def write_corpus(folder, clips):
    folder.mkdir()
    for number, (_, samples) in enumerate(clips):
        soundfile.write(folder / f"{number}.wav", samples, 16_000)
    rows = [
        f"{n}.wav,{folder.name}{n},{label},the north wind blew"
        for n, (label, _) in enumerate(clips)
    ]
    (folder / "manifest.csv").write_text("\n".join(["path,speaker,severity,transcript", *rows]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, speech):
    folder, rng = tmp_path_factory.mktemp("rebuild"), np.random.default_rng(0)
    random_whisper(folder, rng)
    parts = [speech[start : start + 56_000] for start in range(0, 4 * 56_000, 56_000)]
    write_corpus(folder / "healthy", [("typical", part) for part in parts])
    graded = [("typical", parts[0]), ("typical", parts[1])]
    write_corpus(folder / "graded", graded + [("severe", part[::-1]) for part in parts[2:]])
    write_corpus(folder / "noise", [("", rng.normal(0, 0.1, 48_000)) for _ in range(4)])
    decay = np.exp(-np.arange(3000) / 400)
    write_corpus(folder / "rooms", [("", rng.normal(0, 0.1, 3000) * decay) for _ in range(4)])
    return folder


def acoustics(folder):
    return "--noise", folder / "noise", "--rooms", folder / "rooms"


def test_one_command_rebuilds_every_speech_network_and_refuses_stale_work(folder, monkeypatch):
    pytest.importorskip("torch")
    from voxgauge_train.clarity import build, studio
    from voxgauge_train.papers.distilling import build as distilling

    few = studio.Mix(read=2, recorded=4, vocoded=2, exercises=1, no_voices=2)
    monkeypatch.setattr(build, "_MIX", few)
    monkeypatch.setattr(build, "_RECOGNISER_STEPS_PER_REEL", 2)
    monkeypatch.setattr(distilling, "_HEALTHY_MIX", few)
    monkeypatch.setattr(distilling, "_EFFORT", {"cnn": (1, 600), "lstm": (1, 600)})
    command = ("rebuild", "gate", "clarity", "recogniser", "cnn", "lstm", *acoustics(folder))
    command += ("--healthy", folder / "healthy", "--whisper", folder)
    command += ("--work", folder / "work", "--out", folder / "out")
    assert run(*command, "--draws", 4).exit_code == 0
    for name in ("clarity", "cnn", "lstm"):
        bundle = Bundle.find(folder / "out" / name)
        assert "no_speech" in bundle.load().outputs
        assert "healthy.healthy1" in bundle.spec.training["speakers"]
        assert "healthy.healthy2" not in bundle.spec.training["speakers"]
    recogniser = Recogniser(folder=folder / "out" / "recogniser")
    assert recogniser.push(np.ones(32_000, np.float32)).shape == (24, 40)
    gate = read_spec(folder / "out" / "gate" / GATE_FILE, GateSpec)
    assert load_verified(folder / "out" / "gate", gate.network, FRONT_END).step_frames == 128
    stale = run(*command, "--draws", 5)
    assert stale.exit_code
    assert "other draws" in stale.output


def test_calibrating_never_raises_the_first_boundary_unasked_and_makes_a_new_model(folder):
    shipped = Bundle.find("clarity").spec
    assert "--out" in run("calibrate", "clarity", folder / "graded").output
    assert run("calibrate", "clarity", folder / "graded", "--out", folder / "ours").exit_code == 0
    ours = Bundle.find(folder / "ours").spec
    assert ours.scale.boundaries[0] <= shipped.scale.boundaries[0]
    assert ours.name == "clarity-calibrated"
    assert ours.version != shipped.version


def test_a_calibrated_bundle_gets_a_validity_report(folder):
    bundle = shutil.copytree(Bundle.find("clarity").folder, folder / "copy")
    assert run("calibrate", bundle, folder / "graded").exit_code == 0
    assert len(Bundle.find(bundle).spec.training["calibration"]["speakers"]) == 4
    done = run(
        "evaluate",
        bundle,
        folder / "graded",
        *acoustics(folder),
        "--out",
        folder / "report",
        "--record",
    )
    assert done.exit_code == 0, done.output
    found = json.loads((folder / "report" / "validity.json").read_text())
    values = {finding["measure"]: finding["value"] for finding in found}
    assert values["The gap: points from typical to severe speakers"] > 15
    assert values["Largest move of a speaker, points: quieter"] < 1
    assert values["Noise and music clips scored"] == 0
    assert (folder / "report" / "validity.png").stat().st_size
    assert Bundle.find(bundle).spec.results["validity"].keys() == values.keys()
