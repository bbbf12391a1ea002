"""Joins the three families of descriptors into one vector."""

import numpy as np
from msgspec.structs import replace

from voxgauge.descriptors import phonatory, spectral, temporal
from voxgauge.descriptors.clip import CLIP_SAMPLES, FRAMES
from voxgauge.descriptors.denoise import denoise
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.features.stages import LogMel, Spectra
from voxgauge.models.known_answer import probe
from voxgauge.voice.frames import LEAD_SAMPLES, analyse

# Raise it with any change of a formula. That voids caches, and bundles must be trained again.
VERSION = 1
NAMES = (*temporal.NAMES, *spectral.NAMES, *phonatory.NAMES)

# Every microphone and every 8 kHz file carries this band, so none of them becomes a cue.
_PASSBAND = np.interp(
    np.fft.rfftfreq(CLIP_SAMPLES, 1 / SAMPLE_RATE), [60, 120, 3500, 3800], [0, 1, 1, 0]
).astype(np.float32)
# Only frames this near the loudest are summarised, so that the room's floor is no cue either.
_SOUNDING = 10 ** (-22 / 10)
_LOG_MEL = LogMel(replace(spectral.FRONT_END, cepstra=None))  # With no range, it has no state.


def describe(clip: Floats) -> Floats:
    """The values of NAMES for CLIP_SAMPLES of 16 kHz audio. They do not depend on its gain."""
    passed = np.fft.irfft(np.fft.rfft(clip, norm="ortho") * _PASSBAND, norm="ortho")
    clip = np.asarray(passed, np.float32)
    clip, wavelets = denoise(clip / (np.sqrt(_frame_power(clip).max()) + np.float32(1e-12)))
    power = _frame_power(clip)
    sounding = power >= _SOUNDING * power.max()
    log_mel = _LOG_MEL.push(Spectra(spectral.FRONT_END).push(clip))
    parts = (
        temporal.describe(clip, sounding),
        spectral.describe(log_mel, wavelets, sounding),
        phonatory.describe(analyse(np.pad(clip, (LEAD_SAMPLES, 0)))),
    )
    return np.concatenate(parts, dtype=np.float32)


def _frame_power(clip: Floats) -> Floats:
    power: Floats = np.square(clip).reshape(FRAMES, -1).mean(axis=1)
    return power


def probe_row() -> Floats:
    """The input of a described model's known-answer test."""
    return describe(probe(CLIP_SAMPLES))
