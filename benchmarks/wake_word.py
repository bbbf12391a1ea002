"""openWakeWord, the reference for CPU: it already runs on the same small boards."""

import numpy as np
from pyopen_wakeword import Model, OpenWakeWord, OpenWakeWordFeatures
from workloads import Workload

from voxgauge.features import Floats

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
