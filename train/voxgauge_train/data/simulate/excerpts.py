"""Cuts phrases and word-like pieces out of running speech."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import FRAME_SAMPLES, active_frames, frame_power

_FRAMES_PER_S = SAMPLE_RATE / FRAME_SAMPLES
_FADE = np.hanning(320)[:160].astype(np.float32)


def phrase(samples: Floats, rng: Generator) -> Floats | None:
    return _excerpt(samples, rng, 1.6, 3.6)


def word(samples: Floats, rng: Generator) -> Floats | None:
    return _excerpt(samples, rng, 0.28, 0.75)


def _excerpt(samples: Floats, rng: Generator, shortest_s: float, longest_s: float) -> Floats | None:
    """A span between two dips in level. Deep dips are likeliest to be word boundaries."""
    level = ndimage.gaussian_filter1d(10 * np.log10(frame_power(samples)), 1)
    level -= level.max()
    active = active_frames(samples)
    edges = np.flatnonzero(np.diff(active, prepend=False, append=False))
    edges = (edges + np.resize([-4, 5], len(edges))).clip(0, len(level) - 1)
    dips, _ = signal.find_peaks(-level, prominence=12)
    cuts = np.union1d(edges, dips[active[dips]])
    spoken = np.cumsum(active)[cuts]
    span_s = (cuts - cuts[:, None]) / _FRAMES_PER_S
    speech_s = (spoken - spoken[:, None]) / _FRAMES_PER_S
    starts, ends = np.nonzero((speech_s >= shortest_s * 0.8) & (span_s <= longest_s + 0.15))
    if not len(starts):
        return None
    depth = -level[cuts].clip(min=-40)
    odds = np.exp((depth[starts] + 1.5 * depth[ends]) / 6) * speech_s[starts, ends]
    choice = rng.choice(len(odds), p=odds / odds.sum())
    piece = samples[
        cuts[starts[choice]] * FRAME_SAMPLES : cuts[ends[choice]] * FRAME_SAMPLES
    ].copy()
    piece[: len(_FADE)] *= _FADE
    piece[-len(_FADE) :] *= _FADE[::-1]
    return piece
