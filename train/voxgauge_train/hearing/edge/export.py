"""Writes the edge network as a hearing bundle."""

from pathlib import Path
from typing import Any

import tensorflow as tf

from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge.models import known_answer
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge.models.spec import ModelSpec, Scale
from voxgauge_train.export.convert import convert
from voxgauge_train.hearing.edge.network import WINDOW_FRAMES, HearingNetwork
from voxgauge_train.hearing.examples import FRONT_END

_HOP_FRAMES = 32
_INPUT_SHAPES = {
    "frames": (1, WINDOW_FRAMES, FRONT_END.width),
    "audiogram": (1, len(FREQUENCIES_HZ)),
}


def export(
    network: HearingNetwork, folder: Path, *, name: str, description: str, training: dict[str, Any]
) -> Bundle:
    def rate(frames: tf.Tensor, audiogram: tf.Tensor) -> dict[str, tf.Tensor]:
        outputs = network(frames, audiogram[:, None])
        return {output: tf.sigmoid(outputs[output]) for output in ("score", "speech")}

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
        hop_frames=_HOP_FRAMES,
        context="window",
        context_frames=WINDOW_FRAMES,
        scale=Scale(),
        gates=("no_speech",),
        least_presence=0.0,
        trend=False,
        training=training,
    )
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)
