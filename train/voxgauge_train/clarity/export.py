"""Joins the encoder and its head into the `clarity` bundle."""

from pathlib import Path
from typing import Any

import tensorflow as tf

from voxgauge.models import known_answer
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge.models.spec import ModelSpec, Scale
from voxgauge_train.clarity.encoder import FRONT_END, INPUT_SHAPES, WINDOW_FRAMES, Encoder
from voxgauge_train.clarity.examples import TOKEN_LIMIT
from voxgauge_train.clarity.head import Head
from voxgauge_train.data.simulate.corpus import LABELS
from voxgauge_train.export.convert import convert

# The longest hop up to a second that is a whole number of frames and of gate steps.
_HOP_FRAMES = 96
# The head is the better judge of speech, so the gate need only spare it the obvious cases.
_LEAST_PRESENCE = 0.2
# Those of the simulation, until `calibrate` sets them from real speakers.
_BOUNDARIES = (70.0, 50.0, 30.0)


def export(encoder: Encoder, head: Head, folder: Path, training: dict[str, Any]) -> Bundle:
    def rate(frames: tf.Tensor) -> dict[str, tf.Tensor]:
        return head(tf.clip_by_value(encoder(frames), -TOKEN_LIMIT, TOKEN_LIMIT))

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "model.tflite"
    path.write_bytes(convert(rate, INPUT_SHAPES, "dynamic"))
    network = known_answer.record(path, FRONT_END, tolerance=0.05)
    spec = ModelSpec(
        name="clarity",
        version=f"dynamic-{network.sha256[:8]}",
        description="Whisper-tiny's encoder with a head trained on simulated dysarthria",
        network=network,
        front_end=FRONT_END,
        hop_frames=_HOP_FRAMES,
        context="window",
        context_frames=WINDOW_FRAMES,
        scale=Scale(labels=LABELS, boundaries=_BOUNDARIES, spread=9.0),
        least_presence=_LEAST_PRESENCE,
        training=training,
    )
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)
