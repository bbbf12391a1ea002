"""One TFLite network with explicit state.

The network has one signature. Its input `frames` is float32, shaped (1, frames, width). An input `x`
is state if there is an output `next_x`: it starts at zero, and that output is its value for the
next call. Any other input is a condition, such as an audiogram, and is zero unless it is given.
"""

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from voxgauge.features import Floats
from voxgauge.native_log import native_log_silenced


class Network:
    """Runs on one thread of the CPU. Not safe to share between threads."""

    def __init__(self, content: bytes) -> None:
        with native_log_silenced():
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        signature = self._interpreter.get_signature_runner()
        inputs, outputs = signature.get_input_details(), signature.get_output_details()
        frames = inputs.pop("frames")
        self._frames_index = frames["index"]
        _, self.step_frames, self.width = map(int, frames["shape"])
        self._conditions = {
            name: (inputs.pop(name)["index"], np.zeros(detail["shape"], np.float32))
            for name, detail in list(inputs.items())
            if f"next_{name}" not in outputs
        }
        self._state_indices = [
            (detail["index"], outputs.pop(f"next_{name}")["index"])
            for name, detail in inputs.items()
        ]
        self._zero_state = [
            np.full(detail["shape"], detail["quantization"][1], detail["dtype"])
            for detail in inputs.values()
        ]
        self._output_indices = {name: detail["index"] for name, detail in outputs.items()}
        self.reset()

    def reset(self) -> None:
        self._state = self._zero_state

    def step(self, frames: Floats, **conditions: Floats) -> dict[str, Floats]:
        """Run on (step_frames, width) frames, and return the outputs that are not state."""
        interpreter = self._interpreter
        interpreter.set_tensor(self._frames_index, frames[None])
        for name, (index, zeros) in self._conditions.items():
            interpreter.set_tensor(index, conditions[name][None] if name in conditions else zeros)
        for (index, _), value in zip(self._state_indices, self._state, strict=True):
            interpreter.set_tensor(index, value)
        interpreter.invoke()
        self._state = [interpreter.get_tensor(index) for _, index in self._state_indices]
        return {name: interpreter.get_tensor(i)[0] for name, i in self._output_indices.items()}
