"""Other ways to deliver the same sounds: slower, faster or with pauses. None makes them unclear."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import FRAME_SAMPLES, frame_power
from voxgauge_train.data.augment.synthetic import log_uniform

_PAUSE_DEPTH_DB = 12
_FADE_SAMPLES = 160


def redelivered(samples: Floats, rng: Generator) -> Floats:
    if rng.random() < 0.3:
        samples = with_pauses(samples, rng)
    if rng.random() < 0.55:
        samples = retimed(samples, log_uniform(rng, 0.5, 1.55), int(rng.integers(140, 400)))
    return samples


def retimed(samples: Floats, pace: float | np.ndarray, hop: int = 200) -> Floats:
    """The same pitch at another pace, by overlapping the stretches that fit each other best.

    `pace` can have a value for each sample.
    """
    reach, window = 120, np.hanning(2 * hop + 1)[:-1].astype(np.float32)
    source = np.pad(samples, (reach + hop, 5 * hop + 2 * reach))
    arrives = np.cumsum(1 / np.broadcast_to(pace, len(samples)))
    count = int(arrives[-1] / hop) + 1
    places = np.searchsorted(arrives, np.arange(1, count + 1) * hop).tolist()
    paced, start = np.zeros((count + 1) * hop, np.float32), reach
    for index, earliest in enumerate(places):
        paced[index * hop : (index + 2) * hop] += source[start : start + 2 * hop] * window
        candidates = source[earliest : earliest + 2 * reach + hop]
        follows = source[start + hop : start + 2 * hop]
        start = earliest + int(np.correlate(candidates, follows).argmax())
    return paced[hop:]


def drawn_out(samples: Floats, rng: Generator) -> Floats:
    """Slower as people are: the loud parts, which are the vowels, are stretched most."""
    level = ndimage.gaussian_filter1d(10 * np.log10(frame_power(samples)), 1)
    loud = (level - ndimage.maximum_filter1d(level, 15) > -8) & (level > level.max() - 22)
    paces = np.where(loud, rng.uniform(0.4, 0.6), rng.uniform(0.75, 0.95))
    return retimed(samples, np.resize(np.repeat(paces, FRAME_SAMPLES), len(samples)), 110)


def with_pauses(samples: Floats, rng: Generator) -> Floats:
    """Silence in the deep dips in level, which is where most words meet."""
    level = ndimage.gaussian_filter1d(10 * np.log10(frame_power(samples)), 1)
    dips, _ = signal.find_peaks(-level, prominence=_PAUSE_DEPTH_DB * rng.uniform(0.6, 1.3))
    dips = dips[rng.random(len(dips)) < rng.uniform(0.3, 1)]
    usual_s = log_uniform(rng, 0.12, 0.8)
    pieces = []
    for piece in np.split(samples, dips * FRAME_SAMPLES + FRAME_SAMPLES // 2):
        silence = int(usual_s * rng.uniform(0.5, 1.4) * SAMPLE_RATE)
        pieces += [faded(piece), np.zeros(silence, np.float32)]
    return np.concatenate(pieces[:-1])


def faded(samples: Floats) -> Floats:
    """Without a click at either end."""
    places = np.arange(len(samples), dtype=np.float32)
    return np.asarray(samples * (np.minimum(places, places[::-1]) / _FADE_SAMPLES).clip(max=1))
