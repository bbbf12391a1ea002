"""Writes the edge network as a hearing bundle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf

from voxgauge.features import Floats
from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge.models import known_answer
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge.models.spec import ModelSpec, Scale
from voxgauge_train.export.convert import convert
from voxgauge_train.hearing.streaming.network import (
    HOP_FRAMES,
    WINDOW_FRAMES,
    Network,
)
from voxgauge_train.whisper import FRONT_END
from voxgauge_train.whisper.in_tensorflow import OPERATIONS

_INPUT_SHAPES = {
    "frames": (1, WINDOW_FRAMES, FRONT_END.width),
    "audiogram": (1, len(FREQUENCIES_HZ)),
}


def export(
    weights: Mapping[str, Floats],
    folder: Path,
    *,
    name: str,
    description: str,
    training: dict[str, Any],
    two_voices: bool = True,
) -> Bundle:
    """`two_voices` is for a network that has learnt to tell one talker from two."""

    def rate(frames: tf.Tensor, audiogram: tf.Tensor) -> dict[str, tf.Tensor]:
        constants = {name: tf.constant(each) for name, each in weights.items()}
        outputs = Network(constants, OPERATIONS).rate(frames, audiogram)
        if not two_voices:
            del outputs["two_voices"]
        return outputs

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "model.tflite"
    path.write_bytes(convert(rate, _INPUT_SHAPES, "dynamic"))
    file = known_answer.record(path, FRONT_END, tolerance=0.05)
    spec = ModelSpec(
        name=name,
        version=f"dynamic-{file.sha256[:8]}",
        description=description,
        kind="hearing",
        network=file,
        front_end=FRONT_END,
        hop_frames=HOP_FRAMES,
        context="window",
        context_frames=WINDOW_FRAMES,
        scale=Scale(),
        gates=("no_speech", "two_voices") if two_voices else ("no_speech",),
        least_presence=0.0,
        trend=False,
        training=training,
    )
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)
