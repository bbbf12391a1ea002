"""Times pieces of work on the same audio, in turns, so that a busy machine treats them alike."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence

from threadpoolctl import threadpool_limits

from voxgauge import Scorer
from voxgauge.features import SAMPLE_RATE, Floats

Workload = Callable[[Floats], int]  # Takes 16 kHz samples and returns how many scores it made.


def streaming_scorer(models: Sequence[str], *, measures: bool) -> Workload:
    """The Scorer with its speech gate, given one hop at a time."""
    scorer = Scorer(models=models, measures=measures)
    hop = min(spec.hop_samples for spec in scorer.specs.values())

    def run(samples: Floats) -> int:
        scorer.reset()
        return sum(len(scorer.push(samples[at : at + hop])) for at in range(0, len(samples), hop))

    return run


def cpu_ms_per_second(workload: Workload, samples: Floats) -> float:
    began = time.process_time()
    workload(samples)
    return 1000 * (time.process_time() - began) / (len(samples) / SAMPLE_RATE)


def compare(workloads: Mapping[str, Workload], samples: Floats, rounds: int) -> None:
    """Print each workload's cost beside that of the first."""
    with threadpool_limits(1):  # Idle BLAS threads spin, which would count against the reference.
        scores = [workload(samples) for workload in workloads.values()]
        costs = [
            [cpu_ms_per_second(workload, samples) for workload in workloads.values()]
            for _ in range(rounds)
        ]
    medians = [statistics.median(column) for column in zip(*costs, strict=True)]
    print(f"{len(samples) / SAMPLE_RATE:.1f} s of audio, median of {rounds} rounds")
    for name, cost, count in zip(workloads, medians, scores, strict=True):
        ratio = f"{cost / medians[0]:6.1%}, {medians[0] / cost:4.1f} times less"
        print(f"{name:<34} {cost:6.2f} ms of CPU per second, {count:4} scores, {ratio}")
