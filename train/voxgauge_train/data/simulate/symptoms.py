"""The signs of dysarthria. Each changes a voice by a strength from 0 (none) to about 1 (severe)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from voxgauge_train.data.simulate.vocoder import FRAME_S, HZ, Voice

Symptom = Callable[[Voice, float, Generator], Voice]

_SPEECH_RANGE_DB = 30


def wander(rng: Generator, frames: int, period_s: float) -> np.ndarray:
    """Smooth noise of about unit size, which changes every `period_s`."""
    places = np.arange(frames) * FRAME_S / period_s + rng.random()
    knots = rng.normal(size=int(places[-1]) + 2)
    return np.asarray(ndimage.map_coordinates(knots, [places], order=3, mode="nearest"))


def warp_frequency(envelope_db: np.ndarray, source_hz: np.ndarray) -> np.ndarray:
    """Read each bin from `source_hz`, given for each bin, or for each frame and bin."""
    places = np.broadcast_to(source_hz / HZ[1], envelope_db.shape).clip(0, len(HZ) - 1.001)
    below = places.astype(int)
    low, high = (np.take_along_axis(envelope_db, below + step, axis=1) for step in (0, 1))
    return np.asarray(low + (high - low) * (places - below), np.float32)


def syllable_edges(voice: Voice) -> np.ndarray:
    """The frames of the dips in level, with both ends."""
    dips, _ = signal.find_peaks(-ndimage.gaussian_filter1d(voice.level_db, 1.5), prominence=5)
    return np.r_[0, dips, len(voice)]


def undershoot(voice: Voice, strength: float, rng: Generator) -> Voice:
    """The tongue and lips do not reach one target before leaving for the next."""
    level = voice.level_db
    weight = _speaking(voice)[:, None] + np.float32(1e-3)
    width = 0.3 + 4.5 * strength
    shape = voice.envelope_db - level[:, None]
    shape = ndimage.gaussian_filter1d(shape * weight, width, axis=0)
    shape /= ndimage.gaussian_filter1d(weight, width, axis=0)
    return replace(voice, envelope_db=shape + level[:, None])


def centralised_vowels(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Formants move toward those of one vowel, and stay as sharp as they were."""
    vowels = voice.voiced & (voice.level_db > voice.level_db.max() - 15)
    if not vowels.any():
        return voice
    # Interpolating between cumulative spectra slides peaks; mixing the spectra would flatten them.
    tilt = voice.envelope_db[vowels].mean(axis=0)
    tilt = ndimage.gaussian_filter1d(tilt, 25)
    mass = np.cumsum(10 ** ((voice.envelope_db - tilt) / 16) / (HZ + 600), axis=1)
    mass /= mass[:, -1:]
    neutral = mass[rng.choice(np.flatnonzero(vowels), 3)].mean(axis=0)
    pulls = min(0.95, strength) * ndimage.gaussian_filter1d(voice.voiced.astype(float), 1.5)
    source_hz = np.stack(
        [
            np.interp(HZ, HZ + pull * (np.interp(frame, neutral, HZ) - HZ), HZ)
            for frame, pull in zip(mass, pulls, strict=True)
        ]
    )
    return replace(voice, envelope_db=warp_frequency(voice.envelope_db - tilt, source_hz) + tilt)


def distorted_vowels(voice: Voice, strength: float, rng: Generator) -> Voice:
    """The first two formants stray from their targets, differently in each syllable."""
    source_hz = np.tile(HZ, (len(voice), 1))
    for centre_hz, reach_hz in ((550, 130), (1700, 380)):
        near = np.exp(-0.5 * ((HZ - centre_hz) / (0.5 * centre_hz)) ** 2)
        source_hz += strength * reach_hz * np.outer(wander(rng, len(voice), 0.17), near)
    return replace(voice, envelope_db=warp_frequency(voice.envelope_db, source_hz))


def weak_consonants(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Closures leak, bursts and fricatives fade, and the voice runs on through them."""
    vowels = np.flatnonzero(voice.voiced & (voice.level_db > voice.level_db.max() - 17))
    if len(vowels) < 2:
        return voice
    frames = np.arange(len(voice))
    before = vowels[(np.searchsorted(vowels, frames, "right") - 1).clip(0)]
    after = vowels[np.searchsorted(vowels, frames).clip(max=len(vowels) - 1)]
    gap = after - before
    share = ((frames - before) / np.maximum(gap, 1)).clip(0, 1)
    glide = voice.envelope_db[before] + share[:, None] * (
        voice.envelope_db[after] - voice.envelope_db[before]
    )
    dip = np.sin(np.pi * share)[:, None] * (rng.uniform(3, 10) + rng.uniform(0, 18) * HZ / 4000)
    # Each consonant is weakened by an amount of its own.
    amount = (strength * rng.uniform(0.3, 1.7, len(voice))).clip(0, 1)[before]
    bridged = np.where((gap > 1) & (gap < 22), amount, 0)
    envelope = voice.envelope_db + bridged[:, None] * (glide - dip - voice.envelope_db)
    hiss = ndimage.gaussian_filter1d(
        (~voice.voiced & _speaking(voice)) * (bridged == 0) * amount, 1
    )
    envelope -= 20 * np.outer(hiss, (HZ / 3000).clip(max=1))
    voicing = (bridged > 0.5) & ~voice.voiced
    return Voice(
        np.where(voicing, np.interp(frames, vowels, voice.pitch_hz[vowels]), voice.pitch_hz),
        envelope.astype(np.float32),
        np.where(voicing[:, None], voice.noisiness[before], voice.noisiness),
    )


def wrong_sounds(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Stretches take the shape of one of a few favoured sounds, keeping their level and pitch."""
    level, envelope = voice.level_db, voice.envelope_db.copy()
    candidates = np.flatnonzero(voice.voiced & _speaking(voice))
    if not len(candidates):
        return voice
    favoured = rng.choice(candidates, 3)
    for centre in np.flatnonzero(_speaking(voice) & (rng.random(len(voice)) < 0.07 * strength)):
        source = rng.choice(favoured)
        distance = np.abs(np.arange(len(voice)) - centre)
        weight = ((rng.uniform(5, 11) - distance) / 4).clip(0, 1)
        near = weight > 0
        sound = voice.envelope_db[source] - level[source] + level[near, None]
        envelope[near] += weight[near, None] * (sound - envelope[near])
    return replace(voice, envelope_db=envelope)


def wrong_consonants(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Consonants are left out, or replaced by a favoured one. Each sound stays natural."""
    level = voice.level_db
    nearby_peak = ndimage.maximum_filter1d(level, 21)
    consonant = (~voice.voiced | (level < nearby_peak - 8)) & (nearby_peak > level.max() - 15)
    runs = np.split(np.arange(len(voice)), np.flatnonzero(np.diff(consonant)) + 1)
    inner = [i for i, run in enumerate(runs[:-1]) if i and consonant[run[0]] and 3 < len(run) < 22]
    if not inner:
        return voice
    favoured = [runs[index] for index in rng.choice(inner, 2)]
    for index in inner:
        if rng.random() < 0.8 * strength:
            runs[index] = runs[index][:1] if rng.random() < 0.4 else favoured[rng.integers(2)]
    order = np.concatenate(runs)
    spliced = voice.at(order.astype(float))
    joins = ndimage.maximum_filter1d(np.diff(order, prepend=-1) != 1, 4)[:, None]
    smooth = ndimage.uniform_filter1d(spliced.envelope_db, 4, axis=0)
    return replace(spliced, envelope_db=np.where(joins, smooth, spliced.envelope_db))


def nasality(voice: Voice, strength: float, rng: Generator) -> Voice:
    def peak(centre_hz: float, width_hz: float) -> np.ndarray:
        return np.asarray(np.exp(-0.5 * ((HZ - centre_hz) / width_hz) ** 2))

    shape = 7 * peak(270, 110) - 11 * peak(rng.uniform(600, 900), 200) - 7 * peak(2300, 800)
    amount = strength * (1 + 0.6 * wander(rng, len(voice), 0.3)).clip(0)
    return replace(voice, envelope_db=voice.envelope_db + np.outer(amount, shape))


def monotony(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Flat pitch and even stress."""
    if not voice.voiced.any():
        return voice
    flatness = min(1.0, 1.1 * strength)
    middle = np.median(voice.pitch_hz[voice.voiced])
    pitch = np.where(voice.voiced, middle * (voice.pitch_hz / middle) ** (1 - 0.9 * flatness), 0)
    stress = ndimage.gaussian_filter1d(ndimage.maximum_filter1d(voice.level_db, 15), 4)
    lift = flatness * (stress.max() - stress).clip(max=9)
    return Voice(pitch, voice.envelope_db + lift[:, None], voice.noisiness)


def strained_voice(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Harsh or breathy, with unsteady pitch and loudness."""
    frames = len(voice)
    unsteady = 0.025 * wander(rng, frames, 0.09) + 0.06 * wander(rng, frames, 0.35)
    rough = rng.uniform(0, 0.04) * rng.normal(size=frames)
    swell = 4 * wander(rng, frames, 0.25) + rng.uniform(0, 1.5) * rng.normal(size=frames)
    return Voice(
        voice.pitch_hz * np.exp(strength * (unsteady + rough)),
        voice.envelope_db + strength * swell[:, None],
        voice.noisiness ** (1 - min(0.85, strength * rng.uniform(0, 0.9))),
    )


def repetitions(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Syllables are started again, or lose their endings."""
    edges, pieces = syllable_edges(voice), []
    for start, end in zip(edges[:-1], edges[1:], strict=True):  # noqa: RUF007
        syllable = np.arange(start, end)
        if rng.random() < 0.3 * strength:
            pieces += [syllable] * int(rng.integers(1, 3))
        pieces.append(syllable)
    return voice.at(np.concatenate(pieces).astype(float))


def slowness(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Slow and uneven, with vowels drawn out most."""
    vowel = ndimage.gaussian_filter1d((voice.voiced & _speaking(voice)).astype(float), 2)
    uneven = 0.35 * wander(rng, len(voice), 0.15)
    return stretched(voice, np.exp(strength * (0.55 + 0.55 * vowel + uneven)))


def halting(voice: Voice, strength: float, rng: Generator) -> Voice:
    """Pauses between syllables, where a fluent speaker would run on."""
    level, edges = voice.level_db, syllable_edges(voice)[1:-1]
    breaks = edges[(rng.random(len(edges)) < 0.55 * strength) & (level[edges] < level.max() - 12)]
    durations = np.ones(len(voice), int)
    durations[breaks] = rng.integers(10, 55, len(breaks))
    closeness = np.zeros(len(voice))
    closeness[breaks] = 1
    fade = ndimage.grey_dilation(closeness, structure=-np.abs(np.arange(-4, 5)) / 4).clip(0) ** 2
    quiet = np.minimum(np.percentile(voice.envelope_db, 3, axis=0), level.max() - 48)
    envelope = voice.envelope_db + fade[:, None] * (quiet - voice.envelope_db)
    paused = Voice(np.where(closeness > 0, 0, voice.pitch_hz), envelope, voice.noisiness)
    return paused.at(np.repeat(np.arange(len(voice), dtype=float), durations))


def stretched(voice: Voice, durations: np.ndarray) -> Voice:
    """Give each frame the duration of so many frames."""
    ends = np.cumsum(durations)
    return voice.at(np.interp(np.arange(ends[-1]), ends - durations, np.arange(len(voice))))


def _speaking(voice: Voice) -> np.ndarray:
    level = voice.level_db
    return np.asarray(level > level.max() - _SPEECH_RANGE_DB)


# In the order of application, each with the share of simulated speakers who have it.
SYMPTOMS: dict[Symptom, float] = {
    wrong_consonants: 0.65,
    weak_consonants: 0.7,
    wrong_sounds: 0.55,
    centralised_vowels: 0.6,
    distorted_vowels: 0.55,
    undershoot: 0.45,
    nasality: 0.4,
    monotony: 0.55,
    repetitions: 0.3,
    slowness: 0.75,
    strained_voice: 0.5,
    halting: 0.55,
}
# Without the signs of timing, which therapy teaches on purpose.
UNCLEAR_SOUNDS = {
    symptom: share
    for symptom, share in SYMPTOMS.items()
    if symptom not in (repetitions, slowness, halting)
}
