import keras
import numpy as np
import pytest
import tensorflow as tf
from msgspec.structs import replace

from voxgauge.features import FrontEnd, extract
from voxgauge.models import known_answer
from voxgauge.models.bundle import Bundle
from voxgauge.models.network import Network
from voxgauge.scoring.runner import Runner
from voxgauge_train.export.convert import convert
from voxgauge_train.papers.architectures import ARCHITECTURES, cnn, lstm

MFCC = FrontEnd(cepstra=40)
DESIGNS = {
    "cnn": ("cnn", FrontEnd()),
    "cnn-mfcc": ("cnn", FrontEnd(cepstra=13)),
    "lstm": ("lstm", MFCC),
}


def randomised(model):
    """Fresh biases are zero, and would hide a step that forgot them."""
    rng = np.random.default_rng(0)
    model.set_weights([w + rng.uniform(-0.03, 0.03, w.shape) for w in model.get_weights()])
    return model


class Design:
    def __init__(self, name, front_end, speech):
        keras.utils.set_random_seed(0)
        self.name, self.front_end = name, front_end
        self.model = randomised(ARCHITECTURES[name].build(front_end, 4))
        self.compiled = tf.function(self.model, [tf.TensorSpec((1, None, front_end.width))])
        self.step = ARCHITECTURES[name].streaming_step(self.model, front_end)
        self.frames = extract(speech[: 320 * 256], front_end)

    def convert(self, precision):
        step = self.step
        feeds = step.stream([self.frames])
        return convert(
            step.function, step.inputs, precision, calibration=feeds, float_ops=step.float_ops
        )

    def expected(self, end, utterance_start=0):
        start = end - 128 if self.name == "cnn" else utterance_start
        return self.compiled(self.frames[None, start:end]).numpy()[0]


@pytest.fixture(scope="module", params=DESIGNS)
def design(request, speech):
    return Design(*DESIGNS[request.param], speech)


def test_parameter_counts_are_the_papers():
    assert cnn.build(FrontEnd(), 5).count_params() == 110_405
    assert cnn.build(FrontEnd(cepstra=13), 5).count_params() == 110_405
    assert lstm.build(MFCC, 4).count_params() == 87_044


@pytest.mark.parametrize(
    ("precision", "tolerance"),
    [("float32", 1e-4), ("float16", 2e-3), ("dynamic", 0.02), ("int8", 0.03)],
)
def test_streaming_steps_equal_the_keras_model(design, precision, tolerance):
    network = Network(design.convert(precision))
    streamed = [network.step(step)["probabilities"] for step in np.split(design.frames, 20)]
    assert np.ptp(streamed[7:], axis=0).max() > 0.01
    for end in (128, 208, 320):
        np.testing.assert_allclose(streamed[end // 16 - 1], design.expected(end), atol=tolerance)


def test_the_runtime_gets_the_keras_answer_across_pauses(design, tmp_path):
    path = tmp_path / "float.tflite"
    path.write_bytes(design.convert("float32"))
    network = known_answer.record(path, design.front_end, tolerance=1e-3)
    spec = replace(Bundle.find(design.name).spec, network=network, front_end=design.front_end)
    runner, fed = Runner(Bundle(tmp_path, spec)), 0
    for utterance_start, end in [(96, 128), (96, 144), (96, 192), (272, 304), (272, 320)]:
        runner.append(design.frames[fed:end])
        fed = end
        answer = runner.run((end - utterance_start) * 256)["probabilities"]
        np.testing.assert_allclose(answer, design.expected(end, utterance_start), atol=1e-4)


def test_padding_does_not_change_the_lstm(speech):
    model, frames = randomised(lstm.build(MFCC, 4)), extract(speech[16_000:24_000], MFCC)[None]
    padded = np.pad(frames, ((0, 0), (0, 20), (0, 0)))
    np.testing.assert_allclose(model(padded), model(frames), atol=1e-6)


def test_batch_norm_folds_into_the_papers_cnn(speech):
    frames = extract(speech[: 256 * 256], FrontEnd()).reshape(4, 64, 128)
    trained, plain = randomised(cnn.build(FrontEnd(), 4, batch_norm=True)), cnn.build(FrontEnd(), 4)
    for _ in range(5):
        trained(frames, training=True)
    plain.set_weights(cnn.final_weights(trained))
    np.testing.assert_allclose(plain(frames), trained(frames), atol=1e-4)
