"""Times the default model beside openWakeWord, which already runs on the same small boards.

uv run --extra train --group bench benchmarks/wake_word.py [RECORDING]
"""

import argparse
from pathlib import Path

import numpy as np
from pyopen_wakeword import Model, OpenWakeWord, OpenWakeWordFeatures
from workloads import Workload, compare, streaming_scorer

from voxgauge.demo import RECORDING
from voxgauge.features import Floats
from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge_train.corpora import load_audio

_BLOCK_SAMPLES = 1280  # openWakeWord's own hop.


def wake_word() -> Workload:
    """One wake word, streamed."""
    features, model = (
        OpenWakeWordFeatures.from_builtin(),
        OpenWakeWord.from_builtin(Model.OKAY_NABU),
    )

    def run(samples: Floats) -> int:
        pcm, count = (samples * 32767).astype(np.int16), 0
        for start in range(0, len(pcm), _BLOCK_SAMPLES):
            for embedding in features.process_streaming(
                pcm[start : start + _BLOCK_SAMPLES].tobytes()
            ):
                count += sum(1 for _ in model.process_streaming(embedding))
        return count

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording", nargs="?", type=Path, default=RECORDING)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    workloads = {
        "openWakeWord": wake_word(),
        "features, gate and inference": streaming_scorer([arguments.model], measures=False),
        "the same with the voice measures": streaming_scorer([arguments.model], measures=True),
    }
    compare(workloads, load_audio(arguments.recording), arguments.rounds)


if __name__ == "__main__":
    main()
