"""The parts of speed.py that time tasks, the history, references and `compare`."""

import csv
import sys
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr
from costs import RATE, SPEECH_S, VOXGAUGE, cost, repeated, row

from voxgauge import Scorer
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.intrusive import CleanSentence, ReferenceTrial, warm_up
from voxgauge.measures import TASKS
from voxgauge.recordings.listing import list_recordings
from voxgauge.trends import fill_simulated

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import voices

# The speech is of other words, which are recognised and aligned all the same.
PROMPT = "The children carried their boats down to the river after lunch."


def tasks(speech: Floats, folder: Path) -> None:
    """Each task at 48 kHz: live in Python, in ms of CPU per second; `score`, in seconds of CPU"""
    goes = {
        "vowel": voices.vowel(8),
        "glide": voices.sung(np.geomspace(110, 330, 8 * SAMPLE_RATE)),
        "syllables": voices.syllables(np.arange(0, 7.5, 0.2), 0.12),
    }
    row("", ["live", "10 s", "5 minutes"])
    for task in TASKS:
        sound = np.resize(voices.in_a_room(goes[task]), len(speech)) if task in goes else speech
        sound = soxr.resample(sound.astype(np.float32), SAMPLE_RATE, RATE)
        prompt = PROMPT if task == "reading" else None
        scorer = Scorer(RATE)
        scorer.set_task(task, prompt, live=True)
        began = time.process_time()
        for block in np.split(sound, 10 * SPEECH_S):
            scorer.push(block)
            scorer.pulses()
        scorer.flush()
        scorer.outcome()
        live = 1000 * (time.process_time() - began) / SPEECH_S
        soundfile.write(short := folder / "short.wav", sound[: 10 * RATE], RATE)
        command = [*VOXGAUGE, "score", f"--task={task}", *[f"--prompt={prompt}"] * bool(prompt)]
        paths = short, repeated(folder / "long.wav", sound, 5, RATE)
        row(task, [live, *(cost(*command, path).cpu_s for path in paths)])


def stored(speech: Floats, folder: Path) -> None:
    """Commands on a month and on ten years of history: seconds of CPU"""
    recording = repeated(folder / "2020-01-06.wav", speech, 1)
    row("", ["import", "recordings", "report", "remove"])
    for days in (30, 3650):
        fill_simulated(state := folder / str(days), *Scorer().specs.values(), days=days)
        commands = (
            ("import", recording),
            ("recordings",),
            ("report", f"--output={folder / 'report.html'}"),
            ("remove", "--yes", list_recordings(state)[0].id),
        )
        costs = [cost(*VOXGAUGE, *command, f"--state-dir={state}") for command in commands]
        row(f"{days} days", [each.cpu_s for each in costs])


def trials(speech: Floats, folder: Path) -> None:
    """Two ears against a reference: seconds of CPU in Python and by `score`, and its peak MB"""
    warm_up()
    row("", ["Python", "score", "MB"])
    for seconds in (4, SPEECH_S):
        clean = soxr.resample(speech[: seconds * SAMPLE_RATE], SAMPLE_RATE, RATE)
        heard = np.pad(clean, RATE // 2)[:, None] * (0.5, 0.4)
        heard += np.random.default_rng(0).normal(0, clean.std() / 4, heard.shape)
        began = time.process_time()
        trial = ReferenceTrial(CleanSentence(clean, RATE), RATE, hearing_loss="moderate")
        trial.push(heard)
        assert trial.finish().score is not None
        spent_s = time.process_time() - began
        soundfile.write(folder / "clean.wav", clean, RATE)
        soundfile.write(folder / "heard.wav", heard, RATE)
        flags = "--model=hearing", "--hearing-loss=moderate", f"--reference={folder / 'clean.wav'}"
        whole = cost(*VOXGAUGE, "score", *flags, folder / "heard.wav")
        row(f"{seconds} s", [spent_s, whole.cpu_s, whole.peak_mb])


def comparing(speech: Floats, folder: Path) -> None:
    """`compare` on a small and a large sweep: seconds of CPU, and peak MB"""
    rng = np.random.default_rng(0)
    for settings, sentences, snrs in ((2, 20, 6), (10, 200, 10)):
        with (path := folder / "results.csv").open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow(["setting", "sentence", "snr", "score"])
            for setting, sentence, place in np.ndindex(settings, sentences, snrs):
                snr = round(25 * place / (snrs - 1) - 15)
                score = 100 / (1 + np.exp(-(snr + 3 + setting / 2 + rng.normal(0, 2)) / 3))
                table.writerow([f"aid {setting}", f"{sentence}.wav", snr, round(score, 1)])
        whole = cost(*VOXGAUGE, "compare", path)
        row(f"{settings * sentences * snrs} trials", [whole.cpu_s, whole.peak_mb])
