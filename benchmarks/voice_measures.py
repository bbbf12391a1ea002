"""Compares the voice measures with Praat's, and counts held vowels found and imagined.

uv run --extra train benchmarks/voice_measures.py CORPUS... [--noise FOLDER]

In a corpus's manifest, a `task` that starts with VA marks a held vowel.
"""

import argparse
import re
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import parselmouth
from scipy.signal import find_peaks

from voxgauge import Scorer
from voxgauge.features import SAMPLE_RATE
from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge.scoring.verdict import Tally
from voxgauge.voice.totals import MeasureTally
from voxgauge_train.data.corpora import load_audio, read_corpus
from voxgauge_train.data.corpora.audio import audio_files

_PRAAT_STEP_S = 0.01


def measure(scorer, samples):
    results = scorer.push(samples) + scorer.flush()
    (spec,) = scorer.specs.values()
    return MeasureTally(results).measures(), Tally(spec.scale, results).verdict(), results


def runs(flags):
    """The lengths in seconds of the stretches that are true."""
    edges = np.flatnonzero(np.diff(np.r_[0, flags, 0]))
    return (edges[1::2] - edges[::2]) * _PRAAT_STEP_S


def praat(samples):
    """Praat's default pitch, and timing from its intensity as in de Jong and Wempe's script."""
    sound = parselmouth.Sound(samples, SAMPLE_RATE)
    pitch, intensity = sound.to_pitch(_PRAAT_STEP_S), sound.to_intensity(50, _PRAAT_STEP_S)
    hz, level = pitch.selected_array["frequency"], intensity.values[0]
    if np.count_nonzero(hz) < 5:
        return {}
    voiced = np.interp(intensity.xs(), pitch.xs(), hz > 0) > 0.5
    loud = level > np.percentile(level, 99) - 25
    spoken = slice(np.flatnonzero(loud)[0], np.flatnonzero(loud)[-1] + 1)
    gaps = runs(~loud[spoken])
    speaking_s = len(loud[spoken]) * _PRAAT_STEP_S - gaps[gaps >= 0.25].sum()
    pause_s = gaps[(gaps >= 0.25) & (gaps <= 2)].sum()
    peaks, _ = find_peaks(level, prominence=2)
    semitones = 12 * np.log2(hz[hz > 0] / np.median(hz[hz > 0]))
    low, high = np.percentile(semitones[(semitones > -9) & (semitones < 14)], [5, 95])
    return {
        # Praat's 0 dB is 2e-5 of full scale.
        "level_dbfs": 10 * np.log10(np.mean(10 ** (level[loud] / 10))) - 93.98,
        "pitch_hz": np.median(hz[hz > 0]),
        "pitch_range_semitones": high - low,
        "syllables_per_s": np.count_nonzero((voiced & loud)[peaks]) / speaking_s,
        "pause_share": pause_s / (pause_s + speaking_s),
        "longest_vowel_s": runs(hz > 0).max(),
    }


def written_syllables(text):
    """Groups of vowel letters less silent endings, which is near enough over a sentence."""
    words = [re.sub(r"(?<=[^aeiouyltd])e[sd]?$|(?<=[td])e$", "", w) for w in text.lower().split()]
    return sum(max(len(re.findall("[aeiouy]+", word)), 1) for word in words)


def compare(name, clips, scorer, *, held):
    pairs, counted, with_vowel, scored = defaultdict(list), [], 0, 0
    for clip in clips:
        samples = load_audio(clip.path)
        ours, verdict, results = measure(scorer, samples)
        with_vowel += ours.longest_vowel_s is not None
        scored += verdict.score is not None
        for field, theirs in praat(samples).items():
            if (value := getattr(ours, field)) is not None:
                pairs[field].append((value, theirs))
        if written := written_syllables(clip.extra.get("transcript", "")):
            counted.append(sum(r.voicing.syllables for r in results if r.voicing) / written)
    print(f"{name}: {len(clips)} clips, {scored} scored, {with_vowel} with a held vowel")
    for field, values in pairs.items():
        ours, theirs = np.array(values).T
        if len(ours) < 3 or (field == "longest_vowel_s" and not held):
            continue
        line = f"  {field:22} n {len(ours):3}  median difference {np.median(ours - theirs):+.2f}"
        line += f"  median error {np.median(abs(ours - theirs)):.2f}"
        line += f"  r {np.corrcoef(ours, theirs)[0, 1]:.2f}"
        if field == "pitch_hz":
            line += f"  within 5%: {np.mean(abs(ours / theirs - 1) <= 0.05):.1%}"
        print(line)
    if counted:
        print("  syllables over the transcript's, quartiles:", np.percentile(counted, [25, 50, 75]))


def cost_ms(samples, model):
    """CPU per second of audio that the measures add, as the best of several runs."""
    spent = defaultdict(list)
    scorers = {measures: Scorer(models=model, measures=measures) for measures in (True, False)}
    for _ in range(7):
        for measures, scorer in scorers.items():
            started = time.process_time()
            scorer.push(samples)
            spent[measures].append(time.process_time() - started)
    return (min(spent[True]) - min(spent[False])) * 1000 * SAMPLE_RATE / len(samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--noise", type=Path, help="A folder of sounds that are not voices.")
    parser.add_argument("--clips", type=int, default=150, help="At most, from each corpus.")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    scorer = Scorer(models=options.model, include_declined=True)
    for corpus in map(read_corpus, options.corpora):
        order = np.random.default_rng(options.seed).permutation(len(corpus.clips))
        for held in (False, True):
            clips = [corpus.clips[index] for index in order]
            clips = [c for c in clips if c.extra.get("task", "").startswith("VA") == held]
            if clips:
                name = corpus.name + ", held vowels" * held
                compare(name, clips[: options.clips], scorer, held=held)
    if options.noise:
        files = audio_files(options.noise)
        taken = [f.name for f in files if measure(scorer, load_audio(f))[0].longest_vowel_s]
        print(f"noise: {len(taken)} of {len(files)} recordings taken for a held vowel", *taken)
    first = read_corpus(options.corpora[0]).clips[:4]
    speech = np.concatenate([load_audio(clip.path) for clip in first])
    silence = np.random.default_rng(0).normal(0, 1e-3, 60 * SAMPLE_RATE)
    for name, samples in (("speech", speech), ("silence", silence)):
        print(f"{name}: {cost_ms(samples, options.model):.2f} ms of CPU a second")


if __name__ == "__main__":
    main()
