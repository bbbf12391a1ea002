"""HASPI, HASQI and MBSTOI beside pyclarity's, in agreement and speed, on binaural scenes.

pyclarity gets each scene aligned. voxgauge gets it with a delay and a drift of 100 ppm.
"""

import sys
import time
from pathlib import Path

import click
import numpy as np
import soundfile
import soxr
from scipy import ndimage, signal

from voxgauge import CleanSentence, ReferenceTrial
from voxgauge.batch.pool import find_audio
from voxgauge.hearing import GRADES
from voxgauge.intrusive import alignment, auditory, warm_up
from voxgauge.intrusive.haspi import Reference
from voxgauge.intrusive.hasqi import QualityReference
from voxgauge.intrusive.mbstoi import mbstoi

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.pyclarity import pyclarity_haspi, pyclarity_hasqi, pyclarity_mbstoi

RATE, COUNT = 16_000, 40_000


def draw(files, rng):
    samples, rate = soundfile.read(files[rng.integers(len(files))], always_2d=True)
    return soxr.resample(samples, rate, RATE)


def excerpt(files, rng):
    while True:
        sound = draw(files, rng)[:, 0]
        sound = np.resize(np.roll(sound, -rng.integers(max(len(sound) - COUNT, 1))), COUNT)
        if sound.std() > 1e-3:
            return sound / sound.std()


def placed(sound, rooms, rng):
    """In a measured room, or in the open with a delay between the ears."""
    if rng.random() < 0.5:
        return np.array([sound, np.roll(sound, rng.integers(-10, 11)) * rng.uniform(0.6, 1.4)])
    response = draw(rooms, rng)[:, [0, -1]]
    response = response[max(np.abs(response).max(axis=1).argmax() - 16, 0) :]
    ears = signal.fftconvolve(sound[None], response.T)[:, : len(sound)]
    return ears / ears.std()


def aided(speech, noise, kind):
    hz, _, (wanted, unwanted) = signal.stft([speech, noise], RATE, nperseg=256)
    mixed = wanted + unwanted
    power = ndimage.uniform_filter(np.abs(mixed) ** 2, (1, 9, 5)).clip(1e-12)
    gains = {
        "treble": np.interp(hz, [300, 3000], [1, 10])[:, None],
        "compression": (power / power.mean()).clip(1e-3) ** -0.3,
        "mask": np.maximum(np.abs(wanted) > np.abs(unwanted), 0.1),
        "narrow band": 1 / np.hypot(1, (hz / 2000) ** 6)[:, None],
    }
    output = signal.istft(mixed * gains.get(kind, 1), RATE)[1][:, : speech.shape[1]]
    output /= output.std()
    return output.clip(-1, 1) if kind == "clipping" else output


def scene(speech, noises, rooms, rng):
    clean = np.pad(excerpt(speech, rng) * signal.windows.tukey(COUNT, 0.05), 1600)
    masker = [
        lambda: excerpt(speech, rng),
        lambda: excerpt(noises, rng),
        lambda: sum(excerpt(speech, rng) for _ in range(6)) / 6**0.5,
    ][rng.integers(3)]()
    masker = np.resize(masker, len(clean)) * 10 ** (-rng.uniform(-10, 25) / 20)
    kind = rng.choice(["none", "treble", "compression", "mask", "narrow band", "clipping"])
    heard = aided(placed(clean, rooms, rng), placed(masker, rooms, rng), kind)
    rate = int(rng.choice([RATE, 44_100, 48_000]))
    clean, heard = soxr.resample(clean, RATE, rate), soxr.resample(heard.T, RATE, rate).T
    clean /= clean[auditory.sounding(clean)].std()
    return clean.astype(np.float32), np.ascontiguousarray(heard, np.float32), rate


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def our_haspi(clean, ear, audiogram, full_scale, rate):
    alignment.find(clean, rate, ear, rate)
    return Reference(clean, 1.0, rate).labels(ear, [(audiogram, full_scale)])


def our_hasqi(clean, ear, audiogram, full_scale, rate):
    alignment.find(clean, rate, ear, rate)
    clean, ear = auditory.at_model_rate(np.array([clean, ear]), rate)
    sound = auditory.Sound(auditory.beside(ear, auditory.sounding(clean)))
    heard = sound.heard(audiogram, full_scale, waveforms=True)
    return QualityReference(clean, audiogram).quality(heard)


def our_mbstoi(clean, ears, rate):
    alignment.find(clean[0], rate, ears[0], rate)
    return mbstoi(auditory.at_model_rate(clean, rate), auditory.at_model_rate(ears, rate))


@click.command(help=__doc__)
@click.option("--speech", type=Path, required=True)
@click.option("--noise", type=Path, required=True)
@click.option("--rooms", type=Path, required=True)
@click.option("--scenes", default=40, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(speech, noise, rooms, scenes, seed):
    files = [list(find_audio([folder])) for folder in (speech, noise, rooms)]
    rng, grades = np.random.default_rng(seed), list(GRADES)
    pairs, costs = ({name: [] for name in ("HASPI", "HASQI", "MBSTOI")} for _ in range(2))
    whole, errors = [], []
    warm_up()
    pyclarity_haspi(*[rng.normal(size=8000)] * 2, GRADES["none"], 65)  # It compiles too.
    for index in range(scenes):
        clean, heard, rate = scene(*files, rng)
        grade, full_scale = grades[index % 4], rng.uniform(60, 90)
        late = soxr.resample(heard.T, rate, 48_000 * (1 + 100e-6))
        late = np.pad(late, ((rng.integers(48_000), 9600), (0, 0)))
        trial = ReferenceTrial(
            CleanSentence(clean, rate), 48_000, hearing_loss=grade, full_scale_db_spl=full_scale
        )
        trial.push(late)
        rating, cost = timed(trial.finish)
        if rating.score is None:
            print(f"scene {index} was refused: {rating.reason}")
            continue
        whole.append(cost / len(clean) * rate)
        errors.append(abs((rating.drift_ppm or 0) - 100))
        qualities = []
        for ear, ours in zip(heard, (rating.left, rating.right), strict=True):
            arguments = clean, ear, GRADES[grade], full_scale, rate
            (theirs, _), cost = timed(pyclarity_haspi, *arguments)
            pairs["HASPI"].append([ours / 100, theirs])
            costs["HASPI"].append([timed(our_haspi, *arguments)[1], cost])
            theirs, cost = timed(pyclarity_hasqi, *arguments)
            qualities.append(theirs)
            costs["HASQI"].append([timed(our_hasqi, *arguments)[1], cost])
        pairs["HASQI"].append([rating.hasqi, max(qualities)])
        arguments = np.array([clean, clean]), heard, rate
        theirs, cost = timed(pyclarity_mbstoi, *arguments)
        pairs["MBSTOI"].append([rating.mbstoi, theirs])
        costs["MBSTOI"].append([timed(our_mbstoi, *arguments)[1], cost])
    for name in pairs:
        ours, theirs = np.transpose(pairs[name])
        own_s, their_s = np.sum(costs[name], axis=0)
        print(
            f"{name}: {len(ours)} values from {theirs.min():.2f} to {theirs.max():.2f},"
            f" r {np.corrcoef(ours, theirs)[0, 1]:.4f},"
            f" mean error {np.abs(ours - theirs).mean():.4f},"
            f" largest {np.abs(ours - theirs).max():.3f}, {their_s / own_s:.0f} times as fast"
        )
    print(f"A whole trial: {1000 * np.median(whole):.0f} ms of CPU for a second of the sentence")
    print(f"Drift: off by {np.median(errors):.0f} ppm at the median, {max(errors):.0f} at most")


if __name__ == "__main__":
    main()
