"""Makes a healthy voice say what is hard, or impossible, to understand."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.simulate import symptoms
from voxgauge_train.data.simulate.delivery import faded
from voxgauge_train.data.simulate.vocoder import HZ, Voice, synthesise


def garbled_recording(samples: Floats, rng: Generator) -> Floats:
    """Backwards, in shuffled slivers, or as through a wall."""
    way = rng.random()
    if way < 0.6:
        return samples[::-1]
    if way < 0.8:
        count = max(2, int(len(samples) / SAMPLE_RATE / rng.uniform(0.04, 0.11)))
        slivers = np.array_split(samples, count)
        return np.concatenate([faded(slivers[index]) for index in rng.permutation(count)])
    wall = signal.butter(rng.integers(4, 11), rng.uniform(250, 500), fs=SAMPLE_RATE, output="sos")
    return np.asarray(signal.sosfilt(wall, samples), np.float32)


def blurred(samples: Floats, rng: Generator) -> Floats:
    """Half understood: each sound runs into the next, and loses its sharp edges."""
    size = int(rng.choice([384, 512, 640]))
    stft = signal.ShortTimeFFT(signal.windows.hann(size, sym=False), size // 4, SAMPLE_RATE)
    spectra = stft.stft(np.pad(samples, size))
    frames = max(2, round(rng.uniform(0.04, 0.16) / stft.delta_t))
    magnitudes = ndimage.uniform_filter1d(np.abs(spectra), frames, axis=1)
    # Each frequency keeps its course, but no longer its step with the others.
    scatter = np.exp(2j * np.pi * rng.random((len(spectra), 1)) * rng.choice([0, 1]))
    return np.asarray(stft.istft(magnitudes * np.exp(1j * np.angle(spectra)) * scatter), np.float32)


def garbled_voice(voice: Voice, rng: Generator) -> Floats:
    """The rhythm and tune stay, while the mouth stops moving or its resonances go astray."""
    level, way = voice.level_db[:, None], rng.random()
    shape = voice.envelope_db - level
    if way < 0.4:
        shape = ndimage.gaussian_filter1d(shape, rng.uniform(10, 40), axis=0)
    elif way < 0.6:
        shape = ndimage.gaussian_filter1d(shape, rng.uniform(40, 120), axis=1)
    else:
        source_hz = np.interp(HZ, np.linspace(0, 5000, 5), rng.permutation(5) * 1000 + 200)
        shape = symptoms.warp_frequency(shape, source_hz)
    return synthesise(replace(voice, envelope_db=shape + level))
