"""Checks the vowel, glide and syllable tasks against Praat and against known answers.

Known answers come from real voices, by repeating one real period or syllable at set times.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from parselmouth.praat import call
from scipy import signal

from voxgauge import Scorer

RATE = 16_000
GLIDES_HZ = [(65, 200), (190, 450), (450, 190), (300, 80), (250, 1000), (1000, 300)]
SYLLABLE_RATES = [1, 1.4, 2, 3, 4, 5, 6, 7, 8]
scorer = Scorer()
rng = np.random.default_rng(0)


def outcome(task, samples):
    scorer.reset()
    scorer.set_task(task)
    scorer.push(samples)
    scorer.flush()
    return scorer.outcome()


def praat_quality(samples):
    sound = parselmouth.Sound(samples, RATE)
    cepstrogram = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    settings = "no", 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
    return call(cepstrogram, "Get CPPS", *settings), call(
        sound.to_harmonicity_cc(), "Get mean", 0, 0
    )


def middle(samples, seconds):
    start = max(len(samples) - int(seconds * RATE), 0) // 2
    return samples[start : start + int(seconds * RATE)]


def in_a_room(samples, room):
    """With a second before and after, and noise 25 dB down."""
    padded = np.pad(samples, RATE)
    if room is not None:
        padded = signal.fftconvolve(padded, room)[: len(padded)]
        padded *= 0.05 / padded[RATE:-RATE].std()
    return padded + rng.normal(0, padded[RATE:-RATE].std() * 10 ** (-25 / 20), len(padded))


def vowels(recordings):
    found = [outcome("vowel", each) for each in recordings]
    print(f"vowels: {sum(each.repetitions == 1 for each in found)} of {len(found)} are one take")
    for name, noise_db in (("as recorded", -99), ("with noise at 15 dB", -15)):
        cuts = [middle(each, 2) for each in recordings]
        cuts = [x + rng.normal(0, x.std() * 10 ** (noise_db / 20), len(x)) for x in cuts]
        pairs = [(outcome("vowel", each), praat_quality(each)) for each in cuts]
        pairs = [((o.cpps_db, o.hnr_db), theirs) for o, theirs in pairs if o.repetitions]
        for measure, (ours, theirs) in zip(("CPPS", "HNR"), np.array(pairs).T, strict=True):
            errors = ours - theirs
            print(
                f"  {measure} {name}, {len(pairs)} found: r {np.corrcoef(ours, theirs)[0, 1]:.3f},"
                f" mean error {errors.mean():+.2f}, worst {abs(errors).max():.2f} dB"
            )


def glided(samples, first_hz, last_hz):
    """One real period, repeated at the pitch of each moment."""
    sound = parselmouth.Sound(middle(samples, 0.5), RATE)
    pitch = sound.to_pitch().selected_array["frequency"]
    period = int(RATE / np.median(pitch[pitch > 0]))
    values = sound.values[0]
    peak = 4000 + abs(values[4000 : 4000 + period]).argmax()
    pulse = signal.resample_poly(
        values[peak - period : peak + period] * np.hanning(2 * period), 8, 1
    )
    hz = np.geomspace(first_hz, last_hz, 3 * 8 * RATE)
    hz *= 1 + 0.003 * np.sin(np.arange(len(hz)) * 2 * np.pi * 5 / (8 * RATE))
    train = np.diff(np.floor(np.cumsum(hz) / (8 * RATE)))
    voice = signal.resample_poly(signal.fftconvolve(train, pulse), 1, 8)
    return voice * 0.05 / voice.std()


def glides(recordings, rooms):
    for name, choices in rooms.items():
        hits = dict.fromkeys(GLIDES_HZ, 0)
        for index, samples in enumerate(recordings):
            for ends in GLIDES_HZ:
                room = choices[index % len(choices)]
                found = outcome("glide", in_a_room(glided(samples, *ends), room))
                got = np.array([found.pitch_low_hz or 0, found.pitch_high_hz or 0])
                hits[ends] += bool(abs(got / sorted(ends) - 1).max() <= 0.05)
        print(f"glides {name}, both ends within 5%, of {len(recordings)}: {hits}")


def repeated(samples, rate):
    """The recording's loudest syllable, 12 times, a little unevenly. Also gives the intervals."""
    power = np.convolve(samples**2, np.hanning(800), "same")
    peak = 2000 + power[2000:-2000].argmax()
    start = peak - 2000 + power[peak - 2000 : peak].argmin()
    start += np.argmax(power[start:peak] > power[peak] / 30)
    length = min(int(0.75 * RATE / rate), 2200)
    syllable = samples[start - 200 : start - 200 + length] * signal.windows.tukey(length, 0.3)
    intervals = rng.normal(1, 0.08, 11) / rate
    drill = np.zeros(int(intervals.sum() * RATE) + length + 1)
    for at in (np.r_[0, intervals.cumsum()] * RATE).astype(int):
        drill[at : at + length] += syllable * 10 ** (rng.uniform(-3, 3) / 20)
    return drill, intervals


def syllables(recordings, rooms):
    for name, choices in rooms.items():
        hits, errors = dict.fromkeys(SYLLABLE_RATES, 0), []
        for index, samples in enumerate(recordings):
            for rate in SYLLABLE_RATES:
                drill, intervals = repeated(samples, rate)
                found = outcome("syllables", in_a_room(drill, choices[index % len(choices)]))
                hits[rate] += bool(
                    abs((found.repetitions_per_s or 0) * intervals.mean() - 1) <= 0.05
                )
                errors.append(abs((found.repetition_cv or 1) - intervals.std() / intervals.mean()))
        print(f"syllables {name}, rate within 5%, of {len(recordings)}: {hits}")
        print(f"  median error of repetition_cv: {np.median(errors):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the Italian Parkinson's corpus, at 16 kHz")
    parser.add_argument("rooms", type=Path, help="room responses, at 16 kHz")
    parser.add_argument("--only", choices=["vowel", "glide", "syllables"])
    arguments = parser.parse_args()
    held, drills = (
        [soundfile.read(path)[0] for path in sorted(arguments.corpus.rglob(f"{task}.*"))]
        for task in ("VA1", "D1")
    )
    responses = sorted(path for path in arguments.rooms.rglob("*.*") if path.suffix != ".csv")
    rooms = {
        "dry": [None],
        "in rooms": [soundfile.read(path, always_2d=True)[0][:, 0] for path in responses[::12]],
    }
    if arguments.only in (None, "vowel"):
        vowels(held)
    if arguments.only in (None, "glide"):
        glides(held[::2], rooms)
    if arguments.only in (None, "syllables"):
        syllables(drills[::2], rooms)
    talk = [soundfile.read(path, 15 * RATE)[0] for path in sorted(arguments.corpus.rglob("B1.*"))]
    for task in ("vowel", "glide"):
        mistaken = sum(bool(outcome(task, each).repetitions) for each in talk)
        print(f"{task}: found in {mistaken} of {len(talk)} readings of 15 s")
    for task, recordings in (("vowel", held), ("glide", held), ("syllables", drills)):
        began = time.process_time()
        for samples in recordings[:5]:
            outcome(task, samples)
        cost = (time.process_time() - began) / sum(map(len, recordings[:5])) * RATE
        print(f"{task}: {1000 * cost:.1f} ms of CPU for a second")


if __name__ == "__main__":
    main()
