"""Writes a copy of a bundle with another last layer. It needs neither TensorFlow nor PyTorch."""

from pathlib import Path

import numpy as np
from ai_edge_litert.tools import flatbuffer_utils
from msgspec.structs import replace

from voxgauge.models import known_answer
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge.models.spec import ModelSpec

# Outputs that are too large for the known-answer test.
LARGE_OUTPUTS = ("phones", "pooled")


def write_adapted(parent: Bundle, weights: np.ndarray, folder: Path, spec: ModelSpec) -> Bundle:
    """The new score is `weights` times one, the old score, and each of `pooled`."""
    (offset, gain), change = weights[:2], weights[2:]
    content = bytearray((parent.folder / spec.network.file).read_bytes())
    model = flatbuffer_utils.read_model_from_bytearray(content)
    (graph,), (signature,) = model.subgraphs, model.signatureDefs
    score = next(each.tensorIndex for each in signature.outputs if each.name == b"score")
    last = next(operator for operator in graph.operators if score in operator.outputs)
    for tensor, added in zip(last.inputs[1:], (change, offset), strict=True):
        buffer = model.buffers[graph.tensors[tensor].buffer]
        values = gain * np.frombuffer(bytes(buffer.data), np.float32) + added
        buffer.data = values.astype(np.float32).view(np.uint8)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / spec.network.file
    path.write_bytes(flatbuffer_utils.convert_object_to_bytearray(model))
    tolerance = spec.network.tolerance * max(1.0, abs(float(gain)))
    network = known_answer.record(
        path, spec.front_end, tolerance=tolerance, unchecked=LARGE_OUTPUTS
    )
    adapted = replace(spec, version=f"dynamic-{network.sha256[:8]}", network=network, results={})
    write_spec(folder / SPEC_FILE, adapted)
    return Bundle.find(folder)
