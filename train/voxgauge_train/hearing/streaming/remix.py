"""Mixes new windows on the training device, so that the network never meets a scene twice.

They are far cheaper than labelled scenes, and rougher: noise reduction and compression are only
imitated, on the frames, and the scores must come from the `teacher`.
"""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from voxgauge.features import SAMPLE_RATE
from voxgauge.features.filters import mel_filters
from voxgauge.features.stages import POWER_FLOOR
from voxgauge.hearing.level import NETWORK_FULL_SCALE_DB_SPL
from voxgauge_train.data.activity import FRAME_SAMPLES
from voxgauge_train.hearing import two_voices
from voxgauge_train.hearing.examples import MODULATION_RATES, Ingredients
from voxgauge_train.hearing.ingredients import SOUND_SAMPLES
from voxgauge_train.hearing.streaming.network import WINDOW_FRAMES
from voxgauge_train.hearing.streaming.table import Table, on_device
from voxgauge_train.hearing.streaming.windows import SILENCE, Windows
from voxgauge_train.whisper import FRONT_END

_TALKER_SHARE, _BABBLE_SHARE = 0.36, 0.24
_BABBLE_VOICES = (2, 3, 4, 4, 5, 6, 6, 8, 8, 12)
_FFT_SAMPLES = 2**16
_HOP = FRONT_END.hop_samples
_FRAMED_SAMPLES = (WINDOW_FRAMES - 1) * _HOP + FRONT_END.frame_samples
_FRAME_CENTRES = (
    SOUND_SAMPLES - FRONT_END.frame_samples // 2 - _HOP * np.arange(WINDOW_FRAMES)[::-1]
)
_HZ = np.linspace(0, SAMPLE_RATE / 2, 257)
_KNOTS = np.linspace(np.log(250), np.log(8200), 9)
_CURVES = np.array([np.interp(np.log(_HZ + 200), _KNOTS, row) for row in np.eye(len(_KNOTS))])
# In frames. Less of a voice than the first is none, and more overlap than the second is two.
_TRACE, _OVERLAP = 5, 40
_TINY = 1e-12


class Remixer:
    def __init__(self) -> None:
        self._tables = {field.name: Table() for field in fields(Ingredients)}
        self._filters = on_device(mel_filters(FRONT_END))
        self._band_widths = 1 / self._filters.amax(0)
        self._taper = on_device(np.hanning(FRONT_END.frame_samples + 1)[:-1])
        self._times, self._centres = on_device(np.arange(SOUND_SAMPLES)), on_device(_FRAME_CENTRES)

    def __len__(self) -> int:
        return len(self._tables["noise"])

    def add(self, ingredients: Sequence[Ingredients]) -> None:
        for name, table in self._tables.items():
            parts = [getattr(each, name) for each in ingredients]
            table.extend(parts if name in ("voices", "spoken") else [part[None] for part in parts])

    @torch.no_grad()
    def windows(self, count: int, rng: Generator) -> Windows:
        """The first have a competing talker, the next babble, and the rest noise."""
        talkers, babbles = (int(np.ceil(count * each)) for each in (_TALKER_SHARE, _BABBLE_SHARE))
        in_babble = rng.choice(_BABBLE_VOICES, babbles)
        voices = np.r_[np.ones(talkers, int), in_babble, np.zeros(count - talkers - babbles, int)]
        target, spoken = self._voices(count, rng, partial_share=0.45)
        present = on_device((voices == 1) | (rng.random(count) > 0.06))[:, None]
        target, spoken = target * present, spoken * present
        rival, rival_spoken = self._voices(talkers, rng, partial_share=0.3)
        noise = self._drawn("noise", count - talkers - babbles, rng)
        masker = torch.cat([rival, self._babble(in_babble, rng), noise])
        snr_db = np.where(
            voices == 1, rng.uniform(-2, 19, count), rng.triangular(-18, 4, 25, count)
        )
        snr_db = _sometimes(rng, 0.12, rng.uniform(19, 50, count), snr_db)
        power = self._mel_power(self._mixed(target, masker, snr_db, rng))
        clean, enhanced = self._mel_power(target), rng.random(count) < 0.12
        processed = _compressed(_reduced(power, clean, enhanced, rng), rng)
        processed *= self._total(power) / self._total(processed)

        heard = _heard_frames(count, rng)
        spoken, rival_spoken = spoken * heard, rival_spoken * heard[:talkers]
        rivals = torch.zeros_like(clean)
        rivals[:talkers] = self._mel_power(rival)
        rivals[talkers : talkers + babbles] = torch.nan
        labels = on_device(two_voices.label(voices, snr_db, enhanced))
        labels[:talkers] = _in_window(labels[:talkers], spoken[:talkers], rival_spoken)
        weights = ((spoken.sum(1) / 80).clamp(max=1) ** 2).where(spoken.any(1), 0.5)
        # A competing talker who is heard alone is as good a target as any.
        weights[:talkers] *= spoken[:talkers].any(1)
        listeners = on_device(rng.integers(len(self), size=count))
        return Windows(
            frames=_logarithm(processed, heard),
            clean=_logarithm(_paired(clean), heard),
            rival=_logarithm(_paired(rivals), heard),
            spoken=spoken,
            two_voices=labels,
            audiograms=self._tables["audiograms"][listeners],
            gains_db=self._tables["levels_db_spl"][listeners] - NETWORK_FULL_SCALE_DB_SPL,
            scores=power.new_full((count, 2), torch.nan),
            correlations=power.new_full((count, 2, MODULATION_RATES), torch.nan),
            weights=weights,
        )

    def _drawn(self, name: str, count: int, rng: Generator) -> torch.Tensor:
        table = self._tables[name]
        return table[on_device(rng.integers(len(table), size=count))]

    def _voices(
        self, count: int, rng: Generator, *, partial_share: float
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Samples, and a flag for each frame. Some begin or end in the window; the rest wrap."""
        chosen = on_device(rng.integers(len(self._tables["voices"]), size=count))
        shifts = on_device((rng.uniform(-0.6, 0.6, (count, 1)) * SOUND_SAMPLES).astype(int))
        wrapped = on_device(rng.random((count, 1)) >= partial_share)

        def shifted(name: str, times: torch.Tensor, step: int) -> torch.Tensor:
            places = times + shifts
            inside = places % SOUND_SAMPLES
            taken = self._tables[name][chosen].gather(1, inside // step)
            return taken * (wrapped | (places == inside))

        return shifted("voices", self._times, 1), shifted("spoken", self._centres, FRAME_SAMPLES)

    def _babble(self, voices: np.ndarray, rng: Generator) -> torch.Tensor:
        sounds = self._voices(voices.sum(), rng, partial_share=0)[0]
        gains = 10 ** (rng.normal(0, 1, voices.sum()) / 20)
        return on_device(np.repeat(np.eye(len(voices)), voices, axis=1) * gains) @ sounds

    def _mixed(
        self, target: torch.Tensor, masker: torch.Tensor, snr_db: np.ndarray, rng: Generator
    ) -> torch.Tensor:
        """Through a room and the aid's filter, over a faint noise, clipped, and at unit power."""
        count = len(target)
        near, far = torch.fft.rfft(self._drawn("responses", count, rng), _FFT_SAMPLES).unbind(1)
        far = far.where(on_device(rng.random((count, 1)) > 0.2), near)
        far = far * _filter(rng.normal(0, 2, (count, len(_KNOTS))) @ _CURVES)
        spectra = _through(target, near) + _through(masker, far) * _amplitude(-snr_db)
        floor_db = -snr_db.clip(0, 25) - _sometimes(rng, 0.5, rng.uniform(8, 40, count), 60)
        floor = self._drawn("noise", count, rng) * _amplitude(floor_db)
        spectra = (spectra + torch.fft.rfft(floor, _FFT_SAMPLES)) * _filter(
            _response_db(count, rng)
        )
        mixed = torch.fft.irfft(spectra)[:, :SOUND_SAMPLES]
        clipping_db = _sometimes(rng, 0.15, rng.uniform(3, 38, count), 0)
        limit = mixed.abs().amax(1, keepdim=True) * _amplitude(-clipping_db)
        mixed = mixed.clamp(-limit, limit)
        return torch.as_tensor(mixed / (mixed.std(1, keepdim=True) + _TINY))

    def _mel_power(self, samples: torch.Tensor) -> torch.Tensor:
        frames = samples[:, -_FRAMED_SAMPLES:].unfold(1, FRONT_END.frame_samples, _HOP)
        spectra = torch.fft.rfft(frames * self._taper, FRONT_END.fft_samples, norm="ortho")
        return torch.as_tensor(spectra.abs().square() @ self._filters)

    def _total(self, power: torch.Tensor) -> torch.Tensor:
        return (power * self._band_widths).sum((1, 2), keepdim=True) + _TINY


def _sometimes(
    rng: Generator, share: float, values: np.ndarray, otherwise: float | np.ndarray
) -> np.ndarray:
    return np.where(rng.random(values.shape) < share, values, otherwise)


def _amplitude(decibels: np.ndarray) -> torch.Tensor:
    return on_device(10 ** (decibels[:, None] / 20))


def _filter(curves_db: np.ndarray) -> torch.Tensor:
    gains = on_device(10 ** (curves_db[:, None] / 20))
    bins = _FFT_SAMPLES // 2 + 1
    return functional.interpolate(gains, bins, mode="linear", align_corners=True)[:, 0]


def _through(samples: torch.Tensor, response: torch.Tensor) -> torch.Tensor:
    """The spectrum after a room, with the energy that it had before."""
    dry = torch.fft.rfft(samples, _FFT_SAMPLES)
    wet = dry * response
    before, after = (each.abs().square().sum(1, keepdim=True) for each in (dry, wet))
    return torch.as_tensor(wet * (before / (after + _TINY)).sqrt())


def _response_db(count: int, rng: Generator) -> np.ndarray:
    """An aid's colour, its emphasis of high frequencies, and its band limits."""
    size = count, 1
    colour = rng.normal(size=(count, len(_KNOTS))) * _sometimes(
        rng, 0.35, rng.uniform(0, 6, size), 0
    )
    emphasis = _sometimes(rng, 0.45, rng.uniform(0, 28, size), 0) * np.minimum(_HZ / 1500, 1) ** 0.7
    low_hz = _sometimes(rng, 0.16, 100 * 9 ** rng.random(size), 0)
    high_hz = _sometimes(rng, 0.2, 7500 - 6700 * rng.random(size) ** 1.5, np.inf)
    slopes = np.hypot(1, (low_hz / (_HZ + 1)) ** 4)
    slopes *= np.hypot(1, (_HZ / high_hz) ** rng.choice([4, 8, 20], size))
    return np.asarray(colour @ _CURVES + emphasis - 20 * np.log10(slopes.clip(max=1e5)))


def _reduced(
    power: torch.Tensor, clean: torch.Tensor, enhanced: np.ndarray, rng: Generator
) -> torch.Tensor:
    """Noise reduction by a mask that knows the target, in `enhanced`, or sometimes without."""
    size = len(power), 1, 1
    aggression = on_device(0.7 * 7 ** rng.random(size))
    usual = (power + _TINY).log().mean(1, keepdim=True).exp()
    smooth = functional.avg_pool2d(power, (3, 1), 1, (1, 0))
    blind = (smooth / (usual * aggression) - 0.7).clamp(min=0)
    # The target as the mixture holds it: its reference, scaled in each band by least squares.
    share = (clean * power).sum(1, keepdim=True) / (clean.square().sum(1, keepdim=True) + _TINY**2)
    wanted = clean * share
    errors = on_device(rng.normal(size=(len(power), 1, 44, 10)) * rng.uniform(0, 3, (*size, 1)))
    errors = functional.interpolate(errors, power.shape[1:], mode="bilinear")[:, 0].exp()
    known = wanted * errors / (aggression * ((power - wanted).abs() + 0.1 * power) + _TINY)
    snr = known.where(on_device(enhanced)[:, None, None], blind)
    reducing = enhanced | (rng.random(len(power)) < 0.17)
    least = on_device(10 ** (reducing * -rng.uniform(0.6, 3.5, len(power))))
    gains = (snr / (1 + snr)) ** on_device(rng.uniform(1, 2, size))
    return power * gains.maximum(least[:, None, None])


def _compressed(power: torch.Tensor, rng: Generator) -> torch.Tensor:
    """Sometimes compressed in a few bands, with an instant attack."""
    size, bands = (len(power), 1, 1), int(rng.choice([1, 2, 4, 5, 8, 16]))
    levels = power.unflatten(2, (bands, -1)).mean(3) + _TINY
    levels_db = 10 * (levels / levels.mean(1, keepdim=True)).log10()
    decay_db = on_device(np.arange(WINDOW_FRAMES)[:, None] * 0.25 * 40 ** rng.random(size))
    levels_db = (levels_db + decay_db).cummax(1).values - decay_db
    slope = on_device(1 / _sometimes(rng, 0.3, 1.3 * 6 ** rng.random(size), 1) - 1)
    places = (np.arange(FRONT_END.bands) + 0.5) * bands / FRONT_END.bands - 0.5
    spread = [np.interp(places, range(bands), row) for row in np.eye(bands)]
    gains_db = levels_db.clamp(min=-20) @ on_device(spread)
    return torch.as_tensor(power * 10 ** (gains_db * slope / 10))


def _heard_frames(count: int, rng: Generator) -> torch.Tensor:
    """A window can begin before a recording does, or end after it."""
    first, missing = (
        _sometimes(rng, share, rng.integers(most, size=(count, 1)), 0)
        for share, most in ((0.2, 170), (0.08, 100))
    )
    frames = np.arange(WINDOW_FRAMES)
    return on_device((frames >= first) & (frames < WINDOW_FRAMES - missing))


def _in_window(labels: torch.Tensor, spoken: torch.Tensor, rival: torch.Tensor) -> torch.Tensor:
    """The labels of scenes with a competing talker, given when each voice speaks."""
    labels = labels.where(((spoken * rival).sum(1) > _OVERLAP) | (labels == 0), torch.nan)
    return labels.where(spoken.sum(1).minimum(rival.sum(1)) > _TRACE, 0.0)


def _paired(power: torch.Tensor) -> torch.Tensor:
    return power[..., ::2] + power[..., 1::2]


def _logarithm(power: torch.Tensor, heard: torch.Tensor) -> torch.Tensor:
    return power.clamp(min=float(POWER_FLOOR)).log().where(heard[..., None], SILENCE)
