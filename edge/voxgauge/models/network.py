"""One TFLite network with explicit state.

The network has one signature. Its input `frames` is float32, shaped (1, frames, width). An input
`x` is state if there is an output `next_x`: it starts at zero, and that output is its value for the
next call. Any other input is a condition, such as an audiogram, and is zero unless it is given.
"""

from pathlib import Path

from voxgauge.features import Floats
from voxgauge.models.backend import CPU, Backend


class Network:
    """Not safe to share between threads."""

    def __init__(self, content: bytes | Path, backend: Backend = CPU) -> None:
        self._engine = engine = backend.open(content)
        _, self.step_frames, self.width = engine.zeros["frames"].shape
        self.outputs = engine.outputs
        self._state = {n: f"next_{n}" for n in engine.zeros if f"next_{n}" in engine.outputs}
        self.reset()

    def reset(self) -> None:
        self._inputs = dict(self._engine.zeros)

    def step(self, frames: Floats, **conditions: Floats) -> dict[str, Floats]:
        """Run on (step_frames, width) frames, and return the outputs that are not state."""
        given = {name: value[None] for name, value in conditions.items()}
        outputs = self._engine.run({**self._inputs, "frames": frames[None], **given})
        for name, successor in self._state.items():
            self._inputs[name] = outputs.pop(successor)
        return {name: values[0] for name, values in outputs.items()}
