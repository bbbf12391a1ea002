"""The plain way of running the papers' networks, which `cnn` and `lstm` are timed against.

Every 256 ms, compute python_speech_features on the whole window, then run the float CNN and LSTM.
"""

import numpy as np
import python_speech_features
from workloads import Workload

from voxgauge.features import SAMPLE_RATE, Floats, FrontEnd
from voxgauge.models.network import Network
from voxgauge_train.export.quiet import quiet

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


def _whole_window_network(architecture: str, front_end: FrontEnd) -> Network:
    with quiet():
        from voxgauge_train.export.convert import convert
        from voxgauge_train.papers.architectures import ARCHITECTURES

    model = ARCHITECTURES[architecture].build(front_end, 4)
    shapes = {"frames": (1, _FRAMES, front_end.width)}
    return Network(convert(lambda frames: {"probabilities": model(frames)}, shapes, "float32"))
