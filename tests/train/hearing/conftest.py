import json
from importlib.util import find_spec

import numpy as np
import pytest
import soundfile
import soxr
from click.testing import CliRunner
from support.programs import missing

from voxgauge_train.cli import main

RATE = 16_000
SEVERITIES = {"L01": "Mild", "L02": "Moderate", "L03": "Moderately severe"}


@pytest.fixture(scope="session")
def hearing_extra():
    for module in ("torch", "transformers", "numba", "clarity"):
        if not find_spec(module):
            missing(module)


@pytest.fixture(scope="session")
def train():
    """Runs `voxgauge-train`, and gives what it wrote."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output if status else result.stdout

    return run


@pytest.fixture(scope="session")
def encoders(hearing_extra, tmp_path_factory):
    """A folder with a small, random `whisper` and `wavlm`."""
    import torch
    import transformers

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("encoders")
    sizes = {"layers": 2, "attention_heads": 1, "ffn_dim": 64}
    whisper = transformers.WhisperConfig(
        d_model=64,
        init_std=0.1,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
    )
    wavlm = transformers.WavLMConfig(
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        conv_dim=[8] * 7,
        num_conv_pos_embeddings=16,
    )
    transformers.WhisperModel(whisper).save_pretrained(folder / "whisper")
    transformers.WavLMModel(wavlm).save_pretrained(folder / "wavlm")
    return folder


@pytest.fixture(scope="session")
def cpc3(speech, tmp_path_factory):
    """The challenge's layout. Each system adds its own amount of noise, which sets the score."""
    folder, rng = tmp_path_factory.mktemp("cpc3"), np.random.default_rng(0)
    root = folder / "clarity_data"

    def write(path, scene, noise):
        clean = soxr.resample(speech[(scene + 1) * RATE :][:RATE], RATE, 2 * RATE)
        ears = clean[:, None] / clean.std() + rng.normal(0, noise, (len(clean), 2)) * [1, 2]
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(root / path, ears / np.abs(ears).max(), 2 * RATE)

    training, dev = [], []
    for system, correctness in enumerate([100, 0, 80, 20, 90, 10]):
        for scene, listener in enumerate(SEVERITIES):
            name = f"CEC2_E{system:03}_S{scene:05}_{listener}"
            write(f"train/signals/{name}.wav", scene, 10 ** (0.5 - correctness / 40))
            write(f"train/references/CEC2_S{scene:05}_ref.wav", scene, 0)
            training.append({"signal": name, "prompt": f"a {scene}", "correctness": correctness})
    for name, noise in [("f3a9", 0.01), ("07bc", 3)]:
        write(f"dev/signals/{name}.wav", 1, noise)
        dev.append({"signal": name, "n_words": 2, "hearing_loss": "Moderately severe"})
    (root / "metadata").mkdir()
    (root / "metadata/CPC3.train.json").write_text(json.dumps(training))
    (root / "metadata/CPC3.dev.json").write_text(json.dumps(dev))
    rows = [("listener_id", "severity"), *SEVERITIES.items()]
    (root / "metadata/listeners.csv").write_text("\n".join(map(",".join, rows)))
    return folder
