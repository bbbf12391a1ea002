"""Whether resting in a steady room loses any speech, or changes any result.

    uv run --extra train benchmarks/soft_speech.py SPEECH_FOLDER [NOISE_FOLDER] [--clips 20]

Each clip follows 15 seconds of a room, at a range of signal-to-noise ratios. It is scored as
usual, and again by a scorer that never rests. That one also hears it a hair louder, which shows
what rounding alone changes.
"""

import argparse
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soxr

from voxgauge import Result, Scorer
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.gate.room import RoomWatch
from voxgauge.scoring.speech import SpeechScorer
from voxgauge_train.data.corpora import load_audio
from voxgauge_train.data.corpora.audio import audio_files

RATE = 48_000
BEFORE, LONGEST, AFTER = 15 * RATE, 3 * RATE, 3 * RATE
SNRS_DB = (-15, -10, -5, 0, 5, 15)


def steady_rooms(rng: np.random.Generator) -> dict[str, Floats]:
    length = 60 * RATE
    hz, seconds = np.fft.rfftfreq(length, 1 / RATE).clip(min=20), np.arange(length) / RATE
    white, pink, brown = (
        np.fft.irfft(np.fft.rfft(rng.normal(size=length)) / hz**slope) for slope in (0, 0.5, 1)
    )
    buzz = sum(np.sin(2 * np.pi * 100 * order * seconds) / order for order in range(1, 9))
    return {"hiss": white, "pink": pink, "rumble": brown, "hum": buzz + 0.1 * pink / pink.std()}


def heard(scorer: Scorer, samples: Floats) -> list[Result]:
    scorer.reset()
    results = scorer.push(samples) + scorer.flush()
    return [each for each in results if each.speech_s and each.offset_s > BEFORE / RATE]


def trial(scorer: Scorer, samples: Floats) -> Counter[str]:
    with patch.object(RoomWatch, "steady_until", return_value=False):
        awake, rounded = heard(scorer, samples), heard(scorer, samples * np.float32(1.00001))
    with patch.object(SpeechScorer, "_rest", autospec=True, side_effect=SpeechScorer._rest) as rest:
        usual = heard(scorer, samples)
    return Counter(
        clips=1,
        rested=rest.called,
        heard=bool(awake),
        missed=bool(awake and not usual),
        changed=differ(awake, usual),
        changed_by_rounding=differ(awake, rounded),
    )


def differ(first: list[Result], second: list[Result]) -> bool:
    """In a reason, by over a step of speech, or by over two points."""
    return len(first) != len(second) or any(
        one.reason != other.reason
        or abs(one.speech_s - other.speech_s) > 0.1
        or abs((one.score or 0) - (other.score or 0)) > 2
        for one, other in zip(first, second, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("speech", type=Path)
    parser.add_argument("noise", type=Path, nargs="?")
    parser.add_argument("--clips", type=int, default=20, help="for each room and ratio")
    parser.add_argument("--model", default="clarity")
    arguments = parser.parse_args()
    rng, paths = np.random.default_rng(0), list(audio_files(arguments.speech))
    scorer = Scorer(RATE, models=arguments.model, include_declined=True)
    rooms = steady_rooms(rng)
    for path in audio_files(arguments.noise) if arguments.noise else ():
        rooms[path.stem] = soxr.resample(load_audio(path)[: 60 * SAMPLE_RATE], SAMPLE_RATE, RATE)
    by_snr = {snr_db: Counter[str]() for snr_db in SNRS_DB}
    for name, room in rooms.items():
        counts = Counter[str]()
        for snr_db in np.repeat(SNRS_DB, arguments.clips):
            clip = soxr.resample(load_audio(paths[rng.integers(len(paths))]), SAMPLE_RATE, RATE)
            clip = clip[:LONGEST] / clip[:LONGEST].std() * 10 ** (snr_db / 20)
            start = BEFORE + rng.integers(RATE)
            samples = np.resize(np.roll(room, rng.integers(len(room))), start + len(clip) + AFTER)
            samples /= samples.std()
            samples[start : start + len(clip)] += clip
            found = trial(scorer, (1e-3 * samples).astype(np.float32))
            counts += found
            by_snr[snr_db] += found
        print(name, dict(counts), flush=True)
    for snr_db, counts in by_snr.items():
        print(f"{snr_db} dB", dict(counts))


if __name__ == "__main__":
    main()
