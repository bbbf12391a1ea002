"""Times voxgauge's `cnn` and `lstm` beside the plain way of running the same networks.

    python benchmarks/plain_recipe.py [RECORDING]

The plain recipe: every 256 ms, compute python_speech_features on the whole window, then run the
float CNN and LSTM on it. Our side is the whole Scorer, with its speech gate.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import python_speech_features
from threadpoolctl import threadpool_limits

from voxgauge import Scorer
from voxgauge.demo import RECORDING
from voxgauge.features import SAMPLE_RATE, Floats, FrontEnd
from voxgauge.models.network import Network
from voxgauge_train.corpora import load_audio
from voxgauge_train.quiet import quiet

HOP_SAMPLES = 4096
_FRAMES = 128
_FRONT_END = FrontEnd()
_WINDOW_SAMPLES = (_FRAMES - 1) * _FRONT_END.hop_samples + _FRONT_END.frame_samples
_FRAMING = {
    "samplerate": SAMPLE_RATE,
    "winlen": _FRONT_END.frame_samples / SAMPLE_RATE,
    "winstep": _FRONT_END.hop_samples / SAMPLE_RATE,
    "nfilt": _FRONT_END.bands,
    "nfft": _FRONT_END.fft_samples,
}

Workload = Callable[[Floats], int]  # Takes 16 kHz samples and returns how many scores it made.


def plain_recipe() -> Workload:
    """The weights are untrained, which does not change the time."""
    cnn = _whole_window_network("cnn", _FRONT_END)
    lstm = _whole_window_network("lstm", FrontEnd(cepstra=40))

    def run(samples: Floats) -> int:
        padded = np.pad(samples, (_WINDOW_SAMPLES, 0))
        starts = range(HOP_SAMPLES, len(samples) + 1, HOP_SAMPLES)
        for start in starts:
            window = padded[start : start + _WINDOW_SAMPLES]
            cnn.step(python_speech_features.logfbank(window, **_FRAMING).astype(np.float32))
            lstm.step(python_speech_features.mfcc(window, numcep=40, **_FRAMING).astype(np.float32))
        return 2 * len(starts)

    return run


def streaming_scorer() -> Workload:
    scorer = Scorer(models=["cnn", "lstm"])

    def run(samples: Floats) -> int:
        scorer.reset()
        starts = range(0, len(samples), HOP_SAMPLES)
        return sum(len(scorer.push(samples[start : start + HOP_SAMPLES])) for start in starts)

    return run


def cpu_ms_per_second(workload: Workload, samples: Floats) -> float:
    began = time.process_time()
    workload(samples)
    return 1000 * (time.process_time() - began) / (len(samples) / SAMPLE_RATE)


def _whole_window_network(architecture: str, front_end: FrontEnd) -> Network:
    with quiet():
        from voxgauge_train.architectures import ARCHITECTURES
        from voxgauge_train.export.convert import convert

    model = ARCHITECTURES[architecture].build(front_end, 4)
    shapes = {"frames": (1, _FRAMES, front_end.width)}
    return Network(convert(lambda frames: {"probabilities": model(frames)}, shapes, "float32"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the Scorer beside the plain recipe.")
    parser.add_argument("recording", nargs="?", type=Path, default=RECORDING)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    samples = load_audio(arguments.recording)
    workloads = {"plain recipe": plain_recipe(), "voxgauge": streaming_scorer()}
    with threadpool_limits(1):  # Idle BLAS threads spin, which would count against the plain side.
        scores = {name: workload(samples) for name, workload in workloads.items()}
        rounds = [
            [cpu_ms_per_second(workload, samples) for workload in workloads.values()]
            for _ in range(arguments.rounds)
        ]
    plain, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"{len(samples) / SAMPLE_RATE:.1f} s of audio, median of {arguments.rounds} rounds")
    for name, cost in zip(workloads, (plain, ours), strict=True):
        print(f"{name:<13} {cost:6.2f} ms of CPU per second of audio, {scores[name]} scores")
    print(f"ratio         {plain / ours:6.1f}")


if __name__ == "__main__":
    main()
