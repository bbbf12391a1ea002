from pathlib import Path

import numpy as np
import pytest
import soundfile

from voxgauge import BundleError
from voxgauge.models.network import Network
from voxgauge.speaker.encoder import unit
from voxgauge_train.corpora import Clip, Corpus
from voxgauge_train.speaker import network
from voxgauge_train.speaker.build import whitening
from voxgauge_train.speaker.voices import read_voices
from voxgauge_train.speaker.weights import read_weights


def test_the_quantized_step_gives_the_float_encoders_vector():
    rng = np.random.default_rng(0)
    shapes = {"linear.weight": (256, 256), "linear.bias": (256,)}
    for layer, inputs in enumerate((40, 256, 256)):
        for side, width in (("ih", inputs), ("hh", 256)):
            shapes[f"lstm.weight_{side}_l{layer}"] = (1024, width)
            shapes[f"lstm.bias_{side}_l{layer}"] = (1024,)
    weights = {name: rng.normal(0, 0.15, shape).astype("f") for name, shape in shapes.items()}
    chunks = rng.normal(0, 2, (8, 12, 40)).astype("f")
    vectors, projection = network.embed(weights, chunks), rng.normal(size=(256, 256)).astype("f")
    step = Network(network.to_tflite(weights, vectors.mean(axis=0), projection))
    for frame in chunks[0]:
        stepped = step.step(frame[None])["embedding"]
    assert unit(stepped) @ unit((vectors[0] - vectors.mean(axis=0)) @ projection) > 0.98


def test_whitening_shrinks_what_varies_within_a_speaker():
    rng = np.random.default_rng(0)
    by_speaker = [rng.normal([0, voice], [10, 1], (200, 2)) for voice in (-3, 3)]
    mean, projection = whitening(by_speaker)
    first, second = (unit((each - mean) @ projection) for each in by_speaker)
    voice = unit(first.mean(axis=0))
    assert np.median(first @ voice) > 0.7 > -0.7 > np.median(second @ voice)


def test_no_speaker_has_two_roles(tmp_path):
    soundfile.write(tmp_path / "clip.wav", np.zeros(40 * 16_000), 16_000)
    corpus = Corpus("c", "manifest", tuple(Clip(tmp_path / "clip.wav", str(n)) for n in range(10)))
    roles = [read_voices([corpus], role) for role in ("fit", "threshold", "report")]
    assert list(map(len, roles)) == [6, 2, 2]
    assert len({voice.speaker for voices in roles for voice in voices}) == 10


def test_only_the_known_checkpoint_is_unpickled():
    with pytest.raises(BundleError, match="is not pretrained"):
        read_weights(Path(__file__))
