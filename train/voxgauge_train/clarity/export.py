"""Writes the network as the `clarity` bundle."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import tensorflow as tf
from scipy.special import logit

from voxgauge.features import Floats
from voxgauge.models import known_answer
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge.models.spec import ModelSpec, Scale
from voxgauge_train.clarity.adapted_bundle import LARGE_OUTPUTS
from voxgauge_train.clarity.network import REASONS, WINDOW_FRAMES, Network
from voxgauge_train.data.simulate.corpus import LABELS
from voxgauge_train.export.convert import convert
from voxgauge_train.whisper import FRONT_END
from voxgauge_train.whisper.in_tensorflow import OPERATIONS

# The longest hop up to a second that is a whole number of frames and of gate steps.
_HOP_FRAMES = 96
# The network is the better judge of speech, so the gate need only spare it the obvious cases.
_LEAST_PRESENCE = 0.2
# Until real speakers set them.
_BOUNDARIES = (72.0, 62.0, 50.0)
# The probability at which each reason declines a window. A wrong score is worse than none.
_DECLINED_FROM = {"no_speech": 0.3, "exercise": 0.3, "too_noisy": 0.25, "clipped": 0.5}


def export(weights: Mapping[str, Floats], folder: Path) -> Bundle:
    caution = -logit(np.array([[_DECLINED_FROM[name] for name in REASONS]], np.float32))

    def rate(frames: tf.Tensor) -> dict[str, tf.Tensor]:
        network = Network({name: tf.constant(each) for name, each in weights.items()}, OPERATIONS)
        heard = network.hear(network.encode(frames))
        pooled = network.pooled_sounds(heard)
        odds = tf.sigmoid(heard.reasons + caution)
        reasons = {name: odds[:, place : place + 1] for place, name in enumerate(REASONS[2:], 2)}
        # An exercise is declined as no speech. The GPU backend fails on a maximum of two scalars.
        reasons["no_speech"] = tf.reduce_max(odds[:, :2], axis=1, keepdims=True)
        score = network.dense(pooled, "score")
        return {"score": score, "pooled": pooled, "phones": heard.phones, **reasons}

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "model.tflite"
    path.write_bytes(convert(rate, {"frames": (1, WINDOW_FRAMES, FRONT_END.bands)}, "dynamic"))
    network = known_answer.record(path, FRONT_END, tolerance=0.05, unchecked=LARGE_OUTPUTS)
    spec = ModelSpec(
        name="clarity",
        version=f"dynamic-{network.sha256[:8]}",
        description="Whisper-tiny's encoder, with a head that rates each speech sound",
        network=network,
        front_end=FRONT_END,
        hop_frames=_HOP_FRAMES,
        context="window",
        context_frames=WINDOW_FRAMES,
        scale=Scale(labels=LABELS, boundaries=_BOUNDARIES, spread=9.0),
        least_presence=_LEAST_PRESENCE,
    )
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)
