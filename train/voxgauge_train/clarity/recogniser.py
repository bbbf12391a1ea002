"""The reading task's recogniser: the whole encoder, tuned with CTC to tell phones apart.

Tuning cuts its errors, but costs it what Whisper knew of unclear speech. So `clarity` keeps a
frozen encoder, and this one ships beside it.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from voxgauge.features import Floats
from voxgauge.models import known_answer
from voxgauge.models.bundle import write_spec
from voxgauge.tasks import recogniser as runtime
from voxgauge_train.clarity.lessons import phone_loss
from voxgauge_train.clarity.network import RANGE_DB, WINDOW_FRAMES, whisper_weights
from voxgauge_train.clarity.takes import Kind
from voxgauge_train.clarity.tape import Tape
from voxgauge_train.optimiser import Group, Optimiser, as_arrays, as_tensors, device
from voxgauge_train.whisper import BANDS_HEARD, FRONT_END, Encoder, Tensor, in_torch
from voxgauge_train.whisper.weights import random_layers

_BATCH_FRAMES = 4000
_MASKED_FRAMES, _MASKED_BANDS = 4, 5


class PhoneNetwork(Encoder):
    def logits(self, frames: Tensor) -> Tensor:
        tokens = self.embedded(self.levels(frames, RANGE_DB)[0], RANGE_DB)
        return self.dense(self.normalised(self.layers(tokens)[-1], "norm"), "phones")


def untrained(whisper: str, rng: Generator) -> dict[str, Floats]:
    encoder = whisper_weights(whisper)
    width = len(encoder["conv1.bias"])
    norm = {"norm.weight": np.ones(width, np.float32), "norm.bias": np.zeros(width, np.float32)}
    return encoder | norm | random_layers({"phones": (1 + len(runtime.PHONES), width, 0.3)}, rng)


def fit(
    weights: Mapping[str, Floats],
    tape: Tape,
    progress: Iterable[float],
    rng: Generator,
    report: Callable[[str], None],
) -> dict[str, Floats]:
    network = PhoneNetwork(as_tensors(weights), in_torch.OPERATIONS)
    tuned, new = (
        [each for name, each in network.weights.items() if name.startswith(parts)]
        for parts in (("conv", "layers"), ("norm", "phones"))
    )
    optimiser = Optimiser(Group(tuned, 1.5e-4, 0.1), Group(new, 2e-3))
    batches, losses = tape.batches(tape.records["kind"] == Kind.READ, _BATCH_FRAMES, rng), []
    for done, chosen in zip(progress, batches, strict=False):
        windows = tape.whole(chosen, WINDOW_FRAMES, rng)[:, :, :BANDS_HEARD]
        with torch.autocast(device().type, torch.bfloat16):
            logits = network.logits(_masked(windows.reshape(-1, WINDOW_FRAMES, BANDS_HEARD)))
        loss = phone_loss(logits.reshape(len(chosen), -1, logits.shape[2]), tape.phones(chosen))
        optimiser.step(loss, done)
        losses.append(loss.item())
        if len(losses) % 500 == 0:
            report(f"recogniser, {done:.0%}: loss {np.mean(losses[-500:]):.2f}")
    return as_arrays(network.weights)


def export(weights: Mapping[str, Floats], folder: Path) -> None:
    import tensorflow as tf

    from voxgauge_train.export.convert import convert
    from voxgauge_train.whisper import in_tensorflow

    def recognise(frames: tf.Tensor) -> dict[str, tf.Tensor]:
        constants = {name: tf.constant(each) for name, each in weights.items()}
        logits = PhoneNetwork(constants, in_tensorflow.OPERATIONS).logits(frames)
        # The means are only for the known-answer test.
        return {"phones": logits, "means": tf.reduce_mean(tf.nn.softmax(logits), axis=1)}

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "recogniser.tflite"
    path.write_bytes(convert(recognise, {"frames": (1, WINDOW_FRAMES, FRONT_END.bands)}, "dynamic"))
    network = known_answer.record(path, FRONT_END, tolerance=0.05, unchecked=("phones",))
    spec = runtime.RecogniserSpec(network=network, front_end=FRONT_END)
    write_spec(folder / runtime.RECOGNISER_FILE, spec)


def _masked(windows: torch.Tensor) -> torch.Tensor:
    """With a random stretch of time, and of frequency, hidden in each."""
    hidden = torch.zeros_like(windows, dtype=torch.bool)
    for axis, reach in (1, _MASKED_FRAMES), (2, _MASKED_BANDS):
        centre, width = torch.rand(2, len(windows), 1, device=windows.device)
        places = torch.arange(windows.shape[axis], device=windows.device)
        hidden |= ((places - centre * len(places)).abs() < width * reach).unsqueeze(3 - axis)
    return torch.where(hidden, windows.mean((1, 2), keepdim=True), windows)
