import numpy as np
import pytest

from voxgauge.features import extract
from voxgauge.hearing import GRADES
from voxgauge_train.hearing.examples import Example, coarse_frames
from voxgauge_train.hearing.streaming.fidelity import fidelity
from voxgauge_train.hearing.streaming.network import FRONT_END, WINDOW_FRAMES, Network


def test_the_bundle_computes_what_was_trained(encoders, speech, tmp_path):
    import torch

    from voxgauge_train.hearing.streaming.export import export
    from voxgauge_train.hearing.streaming.fit import OPERATIONS
    from voxgauge_train.hearing.streaming.weights import from_whisper, new_head

    weights = from_whisper(str(encoders / "whisper")) | new_head(64, np.random.default_rng(0))
    for layer in ("score", "speech"):
        weights[f"{layer}.weight"] *= 10
    exported = export(weights, tmp_path, name="test", description="", training={}).load()
    trained = Network({name: torch.tensor(each) for name, each in weights.items()}, OPERATIONS)
    frames, scores = extract(speech, FRONT_END)[:WINDOW_FRAMES], []
    for gain_nats, grade in [(-4, "none"), (-14, "moderately_severe")]:
        heard, audiogram = frames + gain_nats, np.array(GRADES[grade], np.float32)
        wanted = trained.rate(torch.tensor(heard[None]), torch.tensor(audiogram[None]))
        for name, found in exported.step(heard, audiogram=audiogram).items():
            assert found == pytest.approx(wanted[name][0].numpy(), abs=0.02)
        scores.append(float(wanted["score"]))
    assert abs(scores[0] - scores[1]) > 0.05


def test_fidelity_is_high_until_noise_takes_over(speech):
    clean = speech[16_000:80_000]
    heard = clean.copy()
    heard[32_000:] += np.random.default_rng(0).normal(0, 30 * clean.std(), 32_000)
    unused = dict.fromkeys(["spoken", "audiograms", "full_scales_db_spl", "scores", "correlations"])
    found = fidelity(Example(samples=heard, clean=coarse_frames(clean), **unused))
    assert found[:110].mean() > 0.6
    assert abs(found[140:].mean()) < 0.1
