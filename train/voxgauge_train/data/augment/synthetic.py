"""Made-up rooms and sounds, which widen a small library of recorded ones."""

import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from voxgauge.features import SAMPLE_RATE, Floats

_SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10], [0, 3, 5, 7, 10])
_TABLE = 1024


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_curve(rng: Generator, hz: np.ndarray, deviation_db: float, knots: int = 9) -> Floats:
    """A smooth random gain over frequency."""
    decibels = rng.normal(0, deviation_db, knots)
    places = np.linspace(np.log(250), np.log(8200), knots)
    return (10 ** (np.interp(np.log(hz + 200), places, decibels) / 20)).astype(np.float32)


def room(rng: Generator) -> Floats:
    reverberation_s = log_uniform(rng, 0.15, 1.1)
    seconds = np.arange(int(reverberation_s * SAMPLE_RATE)) / SAMPLE_RATE
    diffuse = rng.normal(size=len(seconds)) * (rng.random(len(seconds)) < 0.02 + seconds * 15)
    low = signal.lfilter([0.4], [1, -0.6], diffuse)
    decay = 10 ** (-3 * seconds / reverberation_s)
    response = low * decay + (diffuse - low) * decay ** rng.uniform(1, 1.8)
    response[: rng.integers(16, 160)] = 0
    response *= 10 ** (rng.uniform(-12, 9) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)


def steady_noise(rng: Generator, count: int) -> Floats:
    """Hiss, rumble or a fan, sometimes with mains hum or a motor's whine."""
    size = fft.next_fast_len(count, real=True)
    hz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    shape = random_curve(rng, hz, 4) * (hz + 60) ** rng.uniform(-1.2, 0.2)
    noise = fft.irfft(fft.rfft(rng.standard_normal(size, np.float32)) * shape, size)[:count]
    noise /= noise.std()
    if rng.random() < 0.3:
        pitch = rng.choice([50, 60, 100, 120, log_uniform(rng, 70, 900)])
        noise += log_uniform(rng, 0.3, 10) * _tone(rng, np.full(count, pitch), _timbre(rng, pitch))
    return np.asarray(noise, np.float32)


def mains_buzz(rng: Generator, count: int) -> Floats:
    """The harmonics of 50 or 60 Hz, at unit power."""
    pitch = rng.choice([50, 60]) * rng.choice([1, 1, 2])
    orders = np.arange(1, int(log_uniform(rng, 800, 7500) / pitch))
    levels = orders ** rng.uniform(-1.3, 0) * np.where(orders % 2, 1, rng.choice([0.05, 1]))
    phases = rng.random(len(orders)) * rng.choice([0, 1])
    table = np.fft.irfft(np.r_[0, levels * np.exp(2j * np.pi * phases)], _TABLE)
    return np.asarray(_tone(rng, np.full(count, pitch), table / table.std()), np.float32)


def sharp_buzz(rng: Generator, count: int) -> Floats:
    """Mains through a dimmer or a bad earth: one or two sudden steps in each cycle."""
    cycles = (np.arange(count) * rng.choice([50, 60]) / SAMPLE_RATE) % 1
    ramp = rng.choice([0, rng.uniform(0.5, 1)])
    wave = ramp * cycles + (1 - ramp) * (cycles < rng.uniform(0.3, 0.7))
    return np.asarray(wave - wave.mean(), np.float32)


def bursts(rng: Generator, count: int) -> Floats:
    """Breaths, clicks, knocks and rustles."""
    sound = np.zeros(count, np.float32)
    longest_s = rng.choice([0.03, 0.2, 1.2])
    for _ in range(rng.integers(2, 5 if longest_s > 1 else 25)):
        length = min(count, int(log_uniform(rng, longest_s / 5, longest_s) * SAMPLE_RATE))
        hz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE)
        shape = random_curve(rng, hz, 9, 22) * (hz + 200) ** rng.uniform(-1.5, 0.5)
        burst = fft.irfft(fft.rfft(rng.normal(size=length)) * shape, length)
        swelling = rng.random() < (0.8 if longest_s > 1 else 0.1)
        envelope = np.hanning(length) if swelling else np.exp(-np.linspace(0, 6, length))
        start = rng.integers(count - length + 1)
        sound[start : start + length] += burst * envelope / burst.std() * log_uniform(rng, 0.2, 1)
    return sound


def calls(rng: Generator, count: int) -> Floats:
    """Beeps, whistles, sirens, squeaks and animal cries."""
    sound = np.zeros(count, np.float32)
    pitch, length_s = log_uniform(rng, 380, 2600), log_uniform(rng, 0.08, 1.5)
    table, glide = _timbre(rng, pitch * 1.3), rng.choice([0, 0.06, 0.25])
    start = int(rng.integers(SAMPLE_RATE // 2))
    while (length := int(length_s * rng.uniform(0.7, 1.3) * SAMPLE_RATE)) < count - start:
        contour = np.polyval(rng.normal(0, glide, 3), np.linspace(-1, 1, length))
        envelope = signal.windows.tukey(length, rng.uniform(0.05, 0.8))
        sound[start : start + length] = _tone(rng, pitch * np.exp(contour), table) * envelope
        start += length + int(log_uniform(rng, 0.03, 1.5) * SAMPLE_RATE)
    return sound


def music(rng: Generator, count: int) -> Floats:
    """One to four instruments in one key, with or without drums."""
    beat = int(log_uniform(rng, 0.11, 0.45) * SAMPLE_RATE)
    steps = np.array(_SCALES[rng.integers(len(_SCALES))])
    scale = np.concatenate([steps, steps + 12]) + rng.uniform(0, 12)
    parts = [_instrument(rng, count, beat, scale) for _ in range(rng.integers(1, 5))]
    if rng.random() < 0.45:
        bar = bursts(rng, 4 * beat) if rng.random() < 0.3 else _drum_bar(rng, beat)
        parts.append(np.resize(bar, count))
    mix = sum(part / (part.std() + 1e-9) * log_uniform(rng, 0.3, 1) for part in parts)
    return np.asarray(mix, np.float32)


def _instrument(rng: Generator, count: int, beat: int, scale: np.ndarray) -> np.ndarray:
    root = 55 * 2.0 ** rng.choice([0, 1, 1, 2, 2, 3])
    table, part = _timbre(rng, root * 4), np.zeros(count)
    decay = rng.choice([0, log_uniform(rng, 1.5, 12)])
    attack_s = log_uniform(rng, 0.003, 0.015 if decay else 0.1)
    vibrato, held = rng.choice([0, 0, 0.004, 0.015]), rng.uniform(0.7, 2.5 if decay else 1.05)
    chord = [0, 2, 4] if rng.random() < 0.3 else [0]
    start, degree = 0, int(rng.integers(len(scale)))
    while start < count:
        length = beat * int(rng.choice([1, 1, 2, 2, 4]))
        seconds = np.arange(min(int(length * held), count - start)) / SAMPLE_RATE
        edges = np.minimum(seconds / attack_s, (seconds[-1] - seconds) / 0.02).clip(max=1)
        envelope = edges * np.exp(-decay * seconds) * rng.uniform(0.5, 1) * (rng.random() > 0.1)
        degree += int(rng.integers(-3, 4))
        for interval in chord:
            pitch = root * 2 ** (scale[(degree + interval) % len(scale)] / 12)
            contour = pitch * (1 + vibrato * np.sin(35 * seconds))
            part[start : start + len(seconds)] += envelope * _tone(rng, contour, table)
        start += length
    return part


def _drum_bar(rng: Generator, beat: int) -> np.ndarray:
    seconds = np.arange(beat) / SAMPLE_RATE
    kick = np.sin(2 * np.pi * (55 * seconds - 3 * np.exp(-30 * seconds))) * np.exp(-14 * seconds)
    snare = steady_noise(rng, beat) * np.exp(-rng.uniform(12, 35) * seconds)
    hat = np.diff(rng.normal(size=beat + 1)) * np.exp(-60 * seconds) / 4
    return np.concatenate(
        [(rng.random(3) < [0.5, 0.3, 0.8]) @ np.stack([kick, snare, hat]) for _ in range(8)]
    )


def _timbre(rng: Generator, pitch_hz: float) -> np.ndarray:
    """One period of a random harmonic sound."""
    orders = np.arange(1, max(2, int(7500 / pitch_hz)))
    levels = orders ** rng.uniform(-2.2, -0.3) * random_curve(rng, orders * pitch_hz, 6, 14)
    if rng.random() < 0.2:
        levels[1::2] *= 0.1
    table = np.fft.irfft(np.r_[0, levels * np.exp(2j * np.pi * rng.random(len(levels)))], _TABLE)
    return np.asarray(table / table.std())


def _tone(rng: Generator, pitch_hz: np.ndarray, table: np.ndarray) -> np.ndarray:
    cycles = rng.random() + np.cumsum(pitch_hz) / SAMPLE_RATE
    return np.asarray(table[(cycles * _TABLE).astype(np.int64) % _TABLE])
