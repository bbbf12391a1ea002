"""The log-mel frames that Whisper's encoder was trained on."""

from voxgauge.features import FrontEnd

FRONT_END = FrontEnd(
    frame_samples=400,
    hop_samples=160,
    fft_samples=400,
    preemphasis=0.0,
    filters="slaney",
    bands=80,
    low_hz=0.0,
    high_hz=8000.0,
    range_db=None,
)
