"""What an architecture hands to export: a function of new frames and explicit state."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from voxgauge.features import Floats

STEP_FRAMES = 16


@dataclass(frozen=True)
class Step:
    """`function(frames, **state)` returns `probabilities`, and `next_x` for each state `x`."""

    function: Callable[..., dict[str, tf.Tensor]]
    inputs: dict[str, tuple[int, ...]]
    float_ops: tuple[str, ...]  # TFLite operators that stay float in an int8 model.
    # The same in other operators, if the GPU accelerator cannot compile `function`.
    gpu_function: Callable[..., dict[str, tf.Tensor]] | None = None

    def stream(self, recordings: list[Floats]) -> Iterator[dict[str, Floats]]:
        """The inputs of each whole step over these recordings, each starting from zero state."""
        function = tf.function(self.function, autograph=False)
        zeros = {name: np.zeros(shape, np.float32) for name, shape in self.inputs.items()}
        del zeros["frames"]
        for frames in recordings:
            state = zeros
            for end in range(STEP_FRAMES, len(frames) + 1, STEP_FRAMES):
                feed = {"frames": frames[None, end - STEP_FRAMES : end], **state}
                yield feed
                outputs = function(**feed)
                state = {name: outputs[f"next_{name}"].numpy() for name in state}


def answers(
    hidden: tf.Tensor, classes: Sequence[Floats], exercise: Sequence[Floats]
) -> dict[str, tf.Tensor]:
    """From a kernel and a bias each. A distilled network has one more unit, to decline drills."""
    outputs = {"probabilities": tf.nn.softmax(hidden @ classes[0] + classes[1])}
    if exercise:
        outputs["no_speech"] = tf.sigmoid(hidden @ exercise[0] + exercise[1])
    return outputs
