"""Runs a network in LiteRT's interpreter: on one thread of the CPU, or in an external delegate."""

import ctypes
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate

from voxgauge.errors import BackendError
from voxgauge.system.native_log import native_lines_dropped


class Interpreted:
    def __init__(self, content: bytes | Path, delegate: Path | None = None) -> None:
        """A file is mapped into memory, and not read."""
        model = (
            {"model_path": str(content)}
            if isinstance(content, Path)
            else {"model_content": content}
        )
        with native_lines_dropped(b"INFO: Created TensorFlow Lite"):
            if delegate:
                self._interpreter = _delegated(model, delegate)
            else:
                self._interpreter = Interpreter(**model, num_threads=1)
            self._interpreter.allocate_tensors()
        signature = self._interpreter.get_signature_runner()
        inputs, outputs = signature.get_input_details(), signature.get_output_details()
        self.zeros: Mapping[str, np.ndarray] = {
            name: np.full(detail["shape"], detail["quantization"][1], detail["dtype"])
            for name, detail in inputs.items()
        }
        self.outputs = list(outputs)
        self._input_indices = {name: detail["index"] for name, detail in inputs.items()}
        self._output_indices = {name: detail["index"] for name, detail in outputs.items()}

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        interpreter = self._interpreter
        for name, index in self._input_indices.items():
            interpreter.set_tensor(index, inputs[name])
        interpreter.invoke()
        return {name: interpreter.get_tensor(index) for name, index in self._output_indices.items()}


def _delegated(model: Mapping[str, object], library: Path) -> Interpreter:
    try:
        interpreter = Interpreter(
            **model,
            num_threads=1,
            experimental_delegates=[_load(library)],
            # Otherwise XNNPACK takes what the delegate leaves, and hides that it took nothing.
            experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        )
    except (ValueError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise BackendError(f"the delegate {library} cannot start: {cause}") from error
    if not any(op["op_name"] == "DELEGATE" for op in interpreter._get_ops_details()):
        raise BackendError(f"the delegate {library} runs no part of this model")
    return interpreter


def _load(library: Path) -> object:
    """LiteRT prints a traceback while discarding a library that it could not use, so try first."""

    try:
        ctypes.CDLL(str(library)).tflite_plugin_destroy_delegate  # noqa: B018
    except OSError as error:
        raise BackendError(f"cannot load the delegate: {error}") from error
    except AttributeError as error:
        raise BackendError(f"{library} is not a TFLite external delegate") from error
    return load_delegate(str(library))
