"""Writes a labelled corpus of healthy and simulated impaired speech."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator
from tqdm import tqdm

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.data.simulate import excerpts, speaker
from voxgauge_train.data.simulate.vocoder import analyse, synthesise

LABELS = ("typical", "mild", "moderate", "severe")
# Held vowels carry no severity, so they stay out of the manifest.
VOWELS_FOLDER = "vowels"
# A second manifest, for small networks: they learn little from a word, in the time it takes.
MOSTLY_SENTENCES = "mostly-sentences.csv"
_WORDS_THINNED = 5
_SILENCE_SAMPLES = (6400, 3200)
_LONGEST_SAMPLES = 9 * SAMPLE_RATE
_HELD_VOWEL_SHARE = 0.15

Row = dict[str, str | float]


def simulate(clips: Sequence[Clip], folder: Path, *, draws: int, seed: int, jobs: int) -> None:
    """Each draw takes one healthy clip and makes about 25 seconds of phrases and words from it."""
    (folder / VOWELS_FOLDER).mkdir(parents=True, exist_ok=True)
    # Voices matter more than hours, so a speaker's odds grow only as the root of their clips.
    counts = Counter(clip.speaker for clip in clips)
    odds = np.array([counts[clip.speaker] ** -0.5 for clip in clips])
    chosen = np.random.default_rng(seed).choice(len(clips), draws, p=odds / odds.sum())
    tasks = [(draw, clips[index]) for draw, index in enumerate(chosen)]
    with get_context("spawn").Pool(jobs) as pool:
        batches = pool.imap(partial(_write_draw, folder, seed), tasks, chunksize=8)
        rows = [row for batch in tqdm(batches, "simulate", draws, disable=None) for row in batch]
    words = [row for row in rows if row["prompt_kind"] == "word"]
    sentences = [row for row in rows if row["prompt_kind"] == "sentence"]
    _write_manifest(folder / MOSTLY_SENTENCES, sentences + words[::_WORDS_THINNED])
    _write_manifest(folder / "manifest.csv", rows)


def _write_manifest(path: Path, rows: Sequence[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as manifest:
        writer = csv.DictWriter(manifest, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)


def _write_draw(folder: Path, seed: int, task: tuple[int, Clip]) -> list[Row]:
    draw, clip = task
    rng, rows = np.random.default_rng([seed, draw]), []
    for index, (samples, row) in enumerate(_variants(load_audio(clip.path), rng)):
        name = f"{clip.speaker if row else VOWELS_FOLDER}/{draw}-{index}.flac"
        (folder / name).parent.mkdir(exist_ok=True)
        padded = np.pad(
            samples[:_LONGEST_SAMPLES] * (0.7 / np.abs(samples).max()), _SILENCE_SAMPLES
        )
        soundfile.write(folder / name, padded, SAMPLE_RATE, compression_level=0)
        if row:
            rows.append({"path": name, "speaker": clip.speaker, **row})
    return rows


def _variants(samples: Floats, rng: Generator) -> Iterator[tuple[Floats, Row]]:
    """Healthy speech goes through the vocoder too, so that its sound is no sign of impairment."""
    for kind in ("sentence", "word", "word"):
        piece = (excerpts.word if kind == "word" else excerpts.phrase)(samples, rng)
        if piece is None:
            continue
        yield speaker.respeeded(piece, rng), _describe(kind, "recorded", 0)
        voice = analyse(piece)
        if np.count_nonzero(voice.voiced) < 8:
            continue
        for degree in (0, rng.uniform(0.05, 0.6), rng.uniform(0.5, 1)):
            variant = speaker.healthy_variant(voice, rng, word=kind == "word")
            strengths: dict[str, float] = {}
            if degree:
                variant, strengths = speaker.impaired(variant, degree, rng)
            yield synthesise(variant), _describe(kind, "vocoded", degree) | strengths
        if kind == "sentence" and rng.random() < _HELD_VOWEL_SHARE:
            yield synthesise(speaker.held_vowel(voice, rng)), {}


def _describe(kind: str, origin: str, degree: float) -> Row:
    return {
        "severity": LABELS[round(degree * (len(LABELS) - 1))],
        "score": round(100 * (1 - degree), 1),
        "prompt_kind": kind,
        "origin": origin,
    }
