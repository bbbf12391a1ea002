"""A bundle's weights as Keras has them, so that it can be trained further."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from voxgauge.errors import BundleError
from voxgauge.models.bundle import Bundle

WEIGHTS_FILE = "weights.npz"
_TOO_LARGE_TO_KEEP_TWICE = 1_000_000


def write_weights(folder: Path, weights: Sequence[np.ndarray], *, quantized: bool) -> None:
    """Of a huge matrix that the network's file holds as int8, only the shape is written."""
    arrays = {}
    for index, weight in enumerate(weights):
        if quantized and weight.size > _TOO_LARGE_TO_KEEP_TWICE:
            arrays[f"shape.{index}"] = np.array(weight.shape)
        else:
            arrays[f"weight.{index}"] = weight
    np.savez_compressed(folder / WEIGHTS_FILE, allow_pickle=False, **arrays)


def read_weights(bundle: Bundle) -> list[np.ndarray]:
    path, network = bundle.folder / WEIGHTS_FILE, bundle.folder / bundle.spec.network.file
    try:
        with np.load(path) as arrays:
            return [
                _matrix(network, *values) if name.startswith("shape.") else values
                for name, values in arrays.items()
            ]
    except (ValueError, EOFError, BadZipFile) as error:
        raise BundleError(f"{path}: is damaged") from error


def _matrix(network: Path, inputs: int, outputs: int) -> np.ndarray:
    interpreter = Interpreter(
        str(network), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    (tensor,) = (t for t in interpreter.get_tensor_details() if [*t["shape"]] == [outputs, inputs])
    scales = tensor["quantization_parameters"]["scales"]
    return np.asarray(interpreter.get_tensor(tensor["index"]).T * scales, np.float32)
