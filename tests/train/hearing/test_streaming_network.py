import numpy as np
import pytest

from voxgauge.features import extract
from voxgauge.hearing import GRADES
from voxgauge_train.errors import RecipeError
from voxgauge_train.whisper import FRONT_END


def test_the_bundle_computes_what_was_trained(encoders, speech, tmp_path):
    import torch

    from voxgauge_train.hearing.streaming.export import export
    from voxgauge_train.hearing.streaming.network import WINDOW_FRAMES, Network
    from voxgauge_train.hearing.streaming.weights import encoder_weights, new_head
    from voxgauge_train.whisper.in_torch import OPERATIONS

    weights = encoder_weights(str(encoders / "whisper"), None, 2)
    weights |= new_head(64, np.random.default_rng(0))
    for layer in ("score", "speech", "two_voices"):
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


def test_a_recogniser_replaces_whispers_layers_and_a_wrong_file_is_named(encoders, tmp_path):
    from voxgauge_train.hearing.streaming.weights import encoder_weights

    whisper, path = str(encoders / "whisper"), tmp_path / "recogniser.npz"
    own = encoder_weights(whisper, None, 2)
    np.savez(path, phones=np.ones(3), **{name: each + 1 for name, each in own.items()})
    tuned = encoder_weights(whisper, path, 2)
    assert tuned.keys() == own.keys()
    assert {name for name in own if np.array_equal(own[name], tuned[name])} == {"positions"}
    path.write_text("no weights")
    with pytest.raises(RecipeError, match=r"not a \.npz"):
        encoder_weights(whisper, path, 2)


def test_fidelity_is_high_until_noise_takes_over(hearing_extra, speech):
    import torch

    from voxgauge_train.hearing.examples import describe_reference
    from voxgauge_train.hearing.streaming.fidelity import fidelity
    from voxgauge_train.hearing.streaming.network import WINDOW_FRAMES

    clean = speech[16_000:][: WINDOW_FRAMES * FRONT_END.hop_samples]
    heard = clean.copy()
    heard[-23_040:] += np.random.default_rng(0).normal(0, 30 * clean.std(), 23_040)
    frames = extract(heard, FRONT_END), describe_reference(clean)["clean"]
    found = fidelity(*(torch.tensor(each[None]) for each in frames))[0]
    assert found[:28].mean() > 0.6
    assert abs(found[44:].mean()) < 0.1
