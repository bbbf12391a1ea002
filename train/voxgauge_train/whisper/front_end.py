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
# Up to 6.9 kHz. Above it, resamplers and codecs differ more than voices do.
BANDS_HEARD = 76
# Whisper's input has a unit of 40 dB, and ordinary speech peaks near 1.2.
UNIT_DB, PEAK_INPUT = 40.0, 1.2


def quietest_input(range_db: float) -> float:
    return PEAK_INPUT - range_db / UNIT_DB
