"""Endless seconds of speech for fitting, each in other acoustics and some of them made worse.

Rooms and symptoms are applied to samples, once. Noise, microphones and slurring are applied to mel
powers, afresh for each example, which costs far less than a training step.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage, signal

from voxgauge.features import STEP_SAMPLES, Floats
from voxgauge.features.filters import mel_filters
from voxgauge.features.stages import Spectra
from voxgauge.speaker.encoder import CHUNK_FRAMES, FRONT_END
from voxgauge_train.data.activity import active_frames
from voxgauge_train.data.augment import Acoustics, channel
from voxgauge_train.data.simulate import vocoder
from voxgauge_train.data.simulate.speaker import impaired

# A voice with all its frequencies scaled is another voice, so each speaker gives several.
WARPS = (0.8, 0.865, 0.93, 1.0, 1.075, 1.155, 1.24)
_PIECE_SAMPLES = 48 * STEP_SAMPLES
_ROOMS = 3
_IMPAIRED_PIECES, _IMPAIRMENTS = 4, 2
_NOISES, _MICROPHONES = 1500, 3000
_SNR_DB = (6, 35)
_IMPAIRED_SHARE, _SLURRED_SHARE, _WORD_SHARE, _OVERDRIVEN_SHARE = 0.2, 0.25, 0.2, 0.1
_TINY = np.float32(1e-12)


class Examples:
    def __init__(self, speakers: Sequence[Floats], acoustics: Acoustics, rng: Generator) -> None:
        """`speakers` has the samples of each."""
        self._rng, self._acoustics = rng, acoustics
        self.voices = len(speakers) * len(WARPS)
        filters = mel_filters(FRONT_END)
        bins = np.arange(len(filters))
        warped = [np.interp(bins * warp, bins, band) for warp in WARPS for band in filters.T]
        self._warped_filters = np.array(warped, np.float32).T
        self._usual, self._impaired = [], []
        for samples in speakers:
            pieces = samples[: -(len(samples) % _PIECE_SAMPLES) or None].reshape(-1, _PIECE_SAMPLES)
            self._usual.append(self._in_rooms(list(pieces)))
            self._impaired.append(self._in_rooms(_made_worse(pieces, rng)))
        length = CHUNK_FRAMES * FRONT_END.hop_samples
        noises = [_spectra(acoustics.noise(length, rng)) @ filters for _ in range(_NOISES)]
        self._noises = np.array(noises) / np.mean(noises, axis=(1, 2), keepdims=True)
        responses = [channel.microphone_response(rng, len(bins)) for _ in range(_MICROPHONES)]
        self._microphones = np.square(responses) @ (filters / filters.sum(axis=0))

    def batch(self, size: int) -> tuple[Floats, NDArray[np.int64]]:
        """Chunks of log-mel frames, and the number of the voice in each."""
        rng = self._rng
        voices = rng.integers(self.voices, size=size)
        heard = np.array([self._chunk(*divmod(voice, len(WARPS))) for voice in voices])
        heard /= heard.mean(axis=(1, 2), keepdims=True) + _TINY
        share = (10 ** (-rng.uniform(*_SNR_DB, (size, 1, 1)) / 10)).astype(np.float32)
        heard += self._noises[rng.integers(_NOISES, size=size)] * share
        heard *= self._microphones[rng.integers(_MICROPHONES, size=size), None]
        return np.log(heard + _TINY), voices

    def _in_rooms(self, pieces: Sequence[Floats]) -> Floats:
        """Mel powers of the speech without its pauses, shaped (warps, frames, bands)."""
        rng, spectra = self._rng, []
        spoken = [active_frames(dry).reshape(-1, 4).mean(axis=1) >= 0.5 for dry in pieces]
        for room in range(_ROOMS + 1):
            for dry, steps in zip(pieces, spoken, strict=True):
                heard = signal.fftconvolve(dry, self._acoustics.room(rng)) if room else dry
                heard = heard[: len(dry)].astype(np.float32)
                if rng.random() < _OVERDRIVEN_SHARE:
                    heard = channel.overdriven(heard, rng.uniform(3, 15))
                heard *= dry.std() / (heard.std() + _TINY)
                spectra.append(_spectra(heard)[steps.repeat(STEP_SAMPLES // FRONT_END.hop_samples)])
        mel = (np.concatenate(spectra) @ self._warped_filters).reshape(
            -1, len(WARPS), FRONT_END.bands
        )
        return np.ascontiguousarray(mel.swapaxes(0, 1))

    def _chunk(self, speaker: int, warp: int) -> Floats:
        rng = self._rng
        frames = (self._impaired if rng.random() < _IMPAIRED_SHARE else self._usual)[speaker][warp]
        start = rng.integers(len(frames) - CHUNK_FRAMES)
        power: Floats = frames[start : start + CHUNK_FRAMES]
        if rng.random() < _SLURRED_SHARE:
            slow = power[(np.arange(CHUNK_FRAMES) / rng.uniform(1, 1.8)).astype(int)]
            power = ndimage.gaussian_filter1d(np.sqrt(slow), rng.uniform(0.3, 1.2), axis=0) ** 2
        if rng.random() < _WORD_SHARE:
            power = np.resize(power[: rng.integers(CHUNK_FRAMES // 3, CHUNK_FRAMES)], power.shape)
        return power


def _made_worse(pieces: Floats, rng: Generator) -> list[Floats]:
    """With symptoms of dysarthria, and at the pitch of another day."""
    worse = []
    for piece in sorted(pieces, key=lambda piece: -active_frames(piece).sum())[:_IMPAIRED_PIECES]:
        voice = vocoder.analyse(piece)
        for _ in range(_IMPAIRMENTS):
            shifted = replace(voice, pitch_hz=voice.pitch_hz * 2 ** (rng.normal(0, 1.2) / 12))
            samples = vocoder.synthesise(impaired(shifted, rng.uniform(0.1, 0.8), rng)[0])
            worse.append(samples[: len(samples) // STEP_SAMPLES * STEP_SAMPLES])
    return worse


def _spectra(samples: Floats) -> Floats:
    return Spectra(FRONT_END).push(samples)
