"""HASPI's ear, imitated on frames, where it is cheap enough for every window of every batch.

Frames cannot follow modulations above 50 Hz, so this gives only the lower of HASPI's correlations.
Tensors are shaped (windows, listeners, frames, bands).
"""

from dataclasses import dataclass

import numpy as np
import torch

from voxgauge.features import SAMPLE_RATE
from voxgauge.features.filters import mel_filters
from voxgauge.hearing.level import NETWORK_FULL_SCALE_DB_SPL
from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge.intrusive.auditory import AUDIBLE_DB, CENTRES_HZ, CEPSTRAL_BASIS, REFERENCE_DB_SPL
from voxgauge.intrusive.haspi import MODULATION_HZ
from voxgauge_train.hearing.streaming.network import WINDOW_FRAMES
from voxgauge_train.hearing.streaming.table import on_device
from voxgauge_train.hearing.streaming.windows import Windows
from voxgauge_train.whisper import FRONT_END

_FRAMES_PER_S = SAMPLE_RATE / FRONT_END.hop_samples
RATES_HZ = [hz for hz in MODULATION_HZ if hz < _FRAMES_PER_S / 2]
_LONGEST_LAG = 10
_FFT_FRAMES = 320
_ADAPTATION_S = 0.06


@dataclass(frozen=True)
class Comparison:
    # Decibels above threshold, less their means, and 0 where the reference is silent.
    clean: torch.Tensor
    heard: torch.Tensor
    audible: torch.Tensor  # The frames in which it is not.
    mean_db: torch.Tensor  # Of what is heard, in each band.
    lags: torch.Tensor  # In frames, for each band.
    # For each of RATES_HZ and each cepstral coefficient.
    correlations: torch.Tensor
    depths: torch.Tensor  # The log of the heard modulation's power over the reference's.


class FrameEar:
    def __init__(self) -> None:
        hz = np.fft.rfftfreq(FRONT_END.fft_samples, 1 / SAMPLE_RATE)
        pairs = mel_filters(FRONT_END).reshape(len(hz), -1, 2).sum(axis=2)
        middle_ear = 1 / (1 + (hz / 5000) ** 2) / (1 + (350 / (hz + 1)) ** 4)
        # From a pair of mel bands to the power in each bin of the spectrum.
        spread = pairs / (pairs.sum(axis=1, keepdims=True) + 1e-9) / pairs.sum(axis=0)
        self._spread = on_device(spread * middle_ear[:, None] * 2 / (0.375 * FRONT_END.fft_samples))
        normal_hz = 1.019 * (24.7 + CENTRES_HZ[:, None] / 9.26449)
        self._detuning = on_device((hz - CENTRES_HZ[:, None]) / normal_hz)
        losses = [np.interp(CENTRES_HZ, FREQUENCIES_HZ, row) for row in np.eye(len(FREQUENCIES_HZ))]
        self._to_losses = on_device(losses)
        self._most_outer_db = on_device(70 * (1 - 1 / np.linspace(1.25, 3.5, len(CENTRES_HZ))))
        ages = np.subtract.outer(range(WINDOW_FRAMES), range(WINDOW_FRAMES))
        kept = np.exp(-1 / (_ADAPTATION_S * _FRAMES_PER_S))
        adapted = (ages >= 0) * (1 - kept) * kept ** np.abs(ages)
        self._adaptation = on_device((4 * np.eye(WINDOW_FRAMES) - adapted) / 3)
        self._cepstra, self._rates = on_device(CEPSTRAL_BASIS), on_device(_rate_filters() ** 2)
        self._turns = on_device(2 * np.pi * np.fft.rfftfreq(_FFT_FRAMES)[:, None])

    @torch.no_grad()
    def compare(self, windows: Windows) -> Comparison:
        losses_db = (windows.audiograms @ self._to_losses).clamp(min=0)
        power = windows.frames.exp().unflatten(2, (-1, 2)).sum(3)[:, None]
        gains = 10 ** ((NETWORK_FULL_SCALE_DB_SPL + windows.gains_db[..., None, None]) / 10)
        reference = windows.clean.exp()[:, None] * 10 ** (REFERENCE_DB_SPL / 10)
        clean, clean_envelope = self._levels(reference, torch.zeros_like(losses_db[:, :1]))
        heard, heard_envelope = self._levels(power * gains, losses_db)
        lags = _lags(_spectra(heard_envelope) * _spectra(clean_envelope).conj())
        turns = self._turns * lags
        heard = torch.fft.irfft(_spectra(heard) * torch.complex(turns.cos(), turns.sin()), dim=2)
        heard = heard[:, :, :WINDOW_FRAMES]
        audible = ((10 ** (clean / 20)).mean(3, keepdim=True) > 10 ** (AUDIBLE_DB / 20)).float()
        shares = audible / (audible.sum(2, keepdim=True) + 1e-3)
        mean_db = (heard * shares).sum(2, keepdim=True)
        heard = (heard - mean_db) * audible
        clean = (clean - (clean * shares).sum(2, keepdim=True)) * audible
        ours, theirs = _spectra(clean @ self._cepstra), _spectra(heard @ self._cepstra)
        shared, wanted, found = (
            self._rates @ (one * other.conj()).real / _FFT_FRAMES
            for one, other in ((ours, theirs), (ours, ours), (theirs, theirs))
        )
        wanted, found = wanted + 0.01, found + 0.01
        correlations = shared.abs() * (wanted * found).rsqrt()
        return Comparison(
            clean, heard, audible, mean_db, lags, correlations, (found / wanted).log()
        )

    def _levels(
        self, power: torch.Tensor, losses_db: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Adapted decibels above threshold, and the compressed envelope."""
        most_db = self._most_outer_db
        outer_db = (0.8 * losses_db[:, :, None]).minimum(most_db)
        narrowest, widest = _widths(outer_db), _widths(most_db)
        control = self._filtered(power, widest)
        widening = ((10 * control.mean(2, keepdim=True).log10() - 50) / 50).clamp(0, 1)
        bands = self._filtered(power, (narrowest + widening * (widest - narrowest))[:, :, 0])
        over_knee_db = ((10 * control.log10()).clamp(max=100) - 30 - outer_db).clamp(min=0)
        slope = 1 - (70 - most_db) / (70 - outer_db)
        compressed_db = 10 * bands.log10() - outer_db - over_knee_db * slope
        above_db = (compressed_db - losses_db[:, :, None] + outer_db).clamp(min=0)
        return (self._adaptation @ above_db).clamp(min=0), 10 ** (compressed_db / 20)

    def _filtered(self, power: torch.Tensor, widths: torch.Tensor) -> torch.Tensor:
        gammatones = (1 + (self._detuning / widths[..., None]).square()) ** -4
        return torch.as_tensor(power @ (gammatones @ self._spread).mT + 1e-6)


def _widths(outer_db: torch.Tensor) -> torch.Tensor:
    return 1 + outer_db / 50 + 2 * (outer_db / 50) ** 6


def _spectra(rows: torch.Tensor) -> torch.Tensor:
    return torch.as_tensor(torch.fft.rfft(rows, _FFT_FRAMES, dim=2))


def _lags(cross_spectra: torch.Tensor) -> torch.Tensor:
    """From a parabola at the peak of each band's cross-correlation."""
    products = torch.fft.irfft(cross_spectra, dim=2).roll(_LONGEST_LAG + 1, 2)
    peaks = products[:, :, 1 : 2 * _LONGEST_LAG + 2].argmax(2, keepdim=True)
    before, at, after = (products.gather(2, peaks + step) for step in range(3))
    between = (after - before) / (2 * (2 * at - before - after)).clamp(min=1e-20)
    return torch.as_tensor(peaks - _LONGEST_LAG + between.clamp(-0.5, 0.5))


def _rate_filters() -> np.ndarray:
    """The responses of HASPI's modulation filters, which are cosines under Hann windows."""
    hz, responses = np.fft.rfftfreq(_FFT_FRAMES, 1 / _FRAMES_PER_S), []
    for rate, centre in zip(RATES_HZ, [0, *RATES_HZ[1:]], strict=True):
        seconds = np.linspace(-1, 1, 201) * 0.115 * min(1, 10 / rate)
        taps = np.hanning(len(seconds)) * np.cos(2 * np.pi * 1.04 * centre * seconds)
        responses.append(np.cos(2 * np.pi * np.outer(hz, seconds)) @ taps / 50)
    return np.array(responses)
