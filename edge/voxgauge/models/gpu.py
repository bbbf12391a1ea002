"""Runs a network wholly on LiteRT's GPU accelerator, which is WebGPU over Vulkan."""

import atexit
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import ai_edge_litert
import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.environment import Environment, EnvironmentOptions
from ai_edge_litert.options import GpuOptions, HardwareAccelerator, Options

from voxgauge.errors import BackendError
from voxgauge.system.native_log import native_log_kept, native_log_silenced, silence_for_good

_NO_ADAPTER = "Failed to initialize WebGPU environment"


class OnGpu:
    def __init__(self, content: bytes) -> None:
        self._content = content  # LiteRT does not copy it.
        # Half precision would let a recurrent state drift.
        options = Options(HardwareAccelerator.GPU, gpu_options=GpuOptions(enforce_f32=True))
        with native_log_kept() as read_log:
            try:
                model = CompiledModel.from_buffer(content, None, _environment(), options)
            except RuntimeError as error:
                raise BackendError(_explain(read_log())) from error
            (signature,) = model.get_signature_list()
            inputs = model.get_input_tensor_details(signature)
            outputs = model.get_output_tensor_details(signature)
            self._inputs = {n: model.create_input_buffer_by_name(signature, n) for n in inputs}
            self._outputs = {n: model.create_output_buffer_by_name(signature, n) for n in outputs}
        if any(detail["dtype"] != "float32" for detail in (*inputs.values(), *outputs.values())):
            raise BackendError("the gpu backend needs a model whose inputs and outputs are float32")
        self._model, self._signature = model, signature
        self._shapes = {name: detail["shape"] for name, detail in outputs.items()}
        self.zeros: Mapping[str, np.ndarray] = {
            name: np.zeros(detail["shape"], np.float32) for name, detail in inputs.items()
        }
        self.outputs = list(outputs)
        with native_log_silenced():  # The first run logs too.
            self.run(self.zeros)

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        for name, buffer in self._inputs.items():
            buffer.write(inputs[name])
        self._model.run_by_name(self._signature, self._inputs, self._outputs)
        return {
            name: self._outputs[name].read(int(np.prod(shape)), np.float32).reshape(shape)
            for name, shape in self._shapes.items()
        }


@cache
def _environment() -> Environment:
    """One for all models, so that they share the device."""
    folder = Path(ai_edge_litert.__file__).parent
    atexit.register(silence_for_good)  # LiteRT logs as it is unloaded.
    return Environment.create(options=EnvironmentOptions(runtime_path=str(folder)))


def _explain(log: str) -> str:
    if _NO_ADAPTER in log:
        return (
            "the gpu backend found no Vulkan device: install the GPU's driver and libvulkan1,"
            " and check that `vulkaninfo` works for this user"
        )
    unsupported = log.partition("not supported by GPU delegate:")[2].strip().partition("\n")[0]
    return f"the gpu backend cannot run this model ({unsupported or 'it does not compile'})"
