"""Measures how alike the shipped sets of sentences are, and regroups them to be more so."""

import math
from collections import Counter
from pathlib import Path

import numpy as np
from pocketsphinx import NGramModel, get_model_path
from reading_cache import Cache
from reading_voices import ESPEAK, PIPER

import voxgauge.practice
from voxgauge.practice.library import prompts_of
from voxgauge.tasks.phones import PHONES
from voxgauge.tasks.reading.assessment import assess
from voxgauge.tasks.reading.phones import VOWELS
from voxgauge.tasks.reading.prompt import pronounce

SET_SIZE = 10
SHAPING_VOICES = (PIPER[0], *ESPEAK[:2])
CHECKING_VOICES = (PIPER[1], *ESPEAK[2:])
_LOG10_PER_UNIT = math.log10(1.0001)  # PocketSphinx's base.
_UNSEEN_LOG10 = -8


def report_sets(cache: Cache, regroup: bool) -> None:
    sentences = prompts_of("sentences")
    traits, phones = _describe(sentences, cache)
    order = np.arange(len(sentences))
    if regroup:
        order = _matched(np.column_stack(list(traits.values())[:-1]), phones)
        _write([sentences[number] for number in order])
    shuffles = [np.random.default_rng(seed).permutation(order) for seed in range(50)]
    print(f"\n{len(order) // SET_SIZE} sets: mean, range, deviation (deviation if drawn by chance)")
    for name, values in traits.items():
        means = _set_means(values, order)
        chance = np.mean([_set_means(values, each).std() for each in shuffles])
        print(
            f"  {name:38} {means.mean():6.2f}  {means.min():6.2f} to {means.max():6.2f}"
            f"  {means.std():.2f} ({chance:.2f})"
        )
    chance = np.mean([_phone_distance(phones, each) for each in shuffles])
    print(f"  phones unlike the whole: {_phone_distance(phones, order):.1%} ({chance:.1%})")
    print(f"  fewest different phones in a set: {(_set_means(phones, order) > 0).sum(1).min()}")


def _describe(sentences: tuple[str, ...], cache: Cache) -> tuple[dict[str, np.ndarray], np.ndarray]:
    language = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))
    rows, phones = [], []
    for sentence in sentences:
        words = pronounce(sentence)
        counts = Counter(phone for word in words for phone in word.pronunciations[0])
        phones.append([counts[phone] for phone in PHONES])
        frequencies = [language.prob([word.text.lower()]) * _LOG10_PER_UNIT for word in words]
        shaping, checking = (
            np.mean([assess(words, cache.spoken(v, sentence)).sounds_recognised or 0 for v in each])
            for each in (SHAPING_VOICES, CHECKING_VOICES)
        )
        rows.append(
            {
                "words": len(words),
                "syllables": sum(counts[vowel] for vowel in VOWELS),
                "phones": counts.total(),
                "word frequency (Zipf)": 9 + np.maximum(frequencies, _UNSEEN_LOG10).mean(),
                "sounds_recognised, shaping voices": shaping,
                "sounds_recognised, other voices": checking,
            }
        )
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}, np.array(phones)


def _set_means(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    return values[order].reshape(-1, SET_SIZE, *values.shape[1:]).mean(1)


def _phone_distance(phones: np.ndarray, order: np.ndarray) -> float:
    """The share of a set's phones that would have to change for it to be mixed as all are."""
    sets = _set_means(phones, order)
    shares = sets / sets.sum(1, keepdims=True)
    return np.abs(shares - shares.mean(0)).sum(1).mean() / 2


def _matched(traits: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """Each sentence in turn makes the swap that brings the sets' sums closest to equal."""
    points = np.column_stack([2 * traits / traits.std(0), phones / phones.std(0)])
    distances = ((points[:, None] - points[None]) ** 2).sum(2)
    random = np.random.default_rng(0)
    sets = random.permutation(len(points)) // SET_SIZE
    sums = np.array([points[sets == number].sum(0) for number in range(sets.max() + 1)])
    for heat in np.geomspace(10, 0.1, 120):
        for one in range(len(points)):
            change = ((points - points[one]) * (sums[sets[one]] - sums[sets])).sum(1)
            change = np.where(sets == sets[one], 0, change + distances[one])
            other = (change - heat * random.gumbel(size=len(points))).argmin()
            sums[sets[one]] += points[other] - points[one]
            sums[sets[other]] -= points[other] - points[one]
            sets[[one, other]] = sets[[other, one]]
    return np.lexsort((random.random(len(points)), sets))


def _write(sentences: list[str]) -> None:
    starts = range(0, len(sentences), SET_SIZE)
    text = "\n\n".join("\n".join(sentences[start : start + SET_SIZE]) for start in starts)
    Path(voxgauge.practice.__file__).with_name("sentences.txt").write_text(f"{text}\n", "utf8")
