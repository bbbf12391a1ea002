"""Times every model and feature through every interface, beside its peers, in one run.

    uv run --extra train --extra rig --group bench benchmarks/speed.py SPEECH [--only PART]...

SPEECH is a folder of recordings, which are joined into continuous speech. All parts take about
half an hour, and want an idle machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import soundfile
import soxr
from costs import RATE, SPEECH_S, VOXGAUGE, cost, repeated, row
from feature_speed import comparing, stored, tasks, trials
from workloads import compare, cpu_ms_per_second, streaming_scorer

from voxgauge import Scorer
from voxgauge.features import SAMPLE_RATE, Floats, FrontEnd
from voxgauge.models.bundle import shipped_models
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.data.corpora.audio import audio_files

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.programs import free_port

SHORT_S, FILES = 3, 2000
MODELS = shipped_models()
DEPENDENCIES = "numpy, ai_edge_litert.interpreter, av, soxr, yaml, msgspec, click"


def peers(speech: Floats, folder: Path) -> None:
    """Features, gate and inference beside openWakeWord, the plain recipe and DNSMOS"""
    from hearing_dnsmos import one_thread_dnsmos
    from plain_recipe import plain_recipe
    from wake_word import wake_word

    def alone(*models: str, measures: bool = False) -> dict:
        name = " and ".join(models) + ", voice measures" * measures
        return {name: streaming_scorer(models, measures=measures)}

    mos, both_ears = one_thread_dnsmos(), streaming_scorer(["hearing"], measures=False)
    defaults = alone("clarity", measures=True) | alone("dbgnet", measures=True)
    compare({"openWakeWord": wake_word()} | defaults, speech, 3)
    papers = alone("cnn", "lstm") | alone("cnn", "lstm", measures=True)
    compare({"plain recipe": plain_recipe()} | papers, speech, 5)
    ears = {"hearing, two ears": lambda mono: both_ears(np.stack([mono, mono / 2], axis=1))}
    compare({"DNSMOS, one ear": lambda mono: bool(mos(mono))} | ears, speech, 1)


def blocks(speech: Floats, folder: Path) -> None:
    """The Python API at 48 kHz, by block length: ms of CPU per second"""
    samples, lengths_s = soxr.resample(speech, SAMPLE_RATE, RATE), (0.01, 0.1, 1, 10)
    row("", [f"{length:g} s" for length in lengths_s])
    for model in MODELS:
        scorer, costs = Scorer(RATE, models=model), []
        for length in lengths_s:
            parts = np.split(samples, round(SPEECH_S / length))
            scorer.reset()
            began = time.process_time()
            for part in parts:
                scorer.push(part)
            costs.append(1000 * (time.process_time() - began) / SPEECH_S)
        row(model, costs)


def commands(speech: Floats, folder: Path) -> None:
    """Five minutes at 48 kHz, start-up included: ms of CPU per second"""
    path = repeated(folder / "five.wav", soxr.resample(speech, SAMPLE_RATE, RATE), 5, RATE)
    pcm = soundfile.read(path, dtype="int16")[0].tobytes()
    row("", ["score", "run, file", "run, pipe"])
    for model in MODELS:
        run = (*VOXGAUGE, "run", f"--model={model}", f"--listen=127.0.0.1:{free_port()}")
        run += (f"--dashboard-listen={free_port()}",)
        costs = (
            cost(*VOXGAUGE, "score", f"--model={model}", path),
            cost(*run, f"--state-dir={folder / model}-file", f"--input={path}", "--fast"),
            cost(
                *run,
                f"--state-dir={folder / model}-pipe",
                "--input=-",
                f"--rate={RATE}",
                "--recorded-at=2025-01-06T10:00",
                stdin=pcm,
            ),
        )
        row(model, [1000 * each.cpu_s / 300 for each in costs])


def start(speech: Floats, folder: Path) -> None:
    """From the command to its result on a 3-second file: seconds, and times the bare import"""
    soundfile.write(folder / "short.wav", speech[: SHORT_S * SAMPLE_RATE], SAMPLE_RATE)
    starts = {"bare import": (sys.executable, "-c", f"import {DEPENDENCIES}")}
    for model in MODELS:
        starts[model] = (*VOXGAUGE, "score", f"--model={model}", folder / "short.wav")
    rounds = [[cost(*command).wall_s for command in starts.values()] for _ in range(7)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for name, wall_s in zip(starts, medians, strict=True):
        row(name, [wall_s, wall_s / medians[0]])


def many(speech: Floats, folder: Path) -> None:
    """`score` on 2,000 files of 3 seconds: seconds on one core and on all, and their ratio"""
    (batch := folder / "batch").mkdir()
    clips = speech.reshape(-1, SHORT_S * SAMPLE_RATE)
    for number in range(FILES):
        soundfile.write(batch / f"{number}.wav", clips[number % len(clips)], SAMPLE_RATE)
    for model in MODELS:
        command = (*VOXGAUGE, "score", "--csv", f"--model={model}", batch)
        one, every = cost(*command, "--jobs=1").wall_s, cost(*command).wall_s
        row(f"{model}, {os.cpu_count()} cores", [one, every, one / every])


def long(speech: Floats, folder: Path) -> None:
    """`score` on 3 minutes and on 3 hours: peak MB of each, and the seconds for 3 hours"""
    paths = [repeated(folder / f"{minutes}.wav", speech, minutes) for minutes in (3, 180)]
    for model in MODELS:
        short, whole = (cost(*VOXGAUGE, "score", f"--model={model}", path) for path in paths)
        row(model, [short.peak_mb, whole.peak_mb, whole.wall_s])


def training(speech: Floats, folder: Path) -> None:
    """Training's feature extraction from ten minutes of files: ms of CPU per second"""
    from voxgauge_train.papers.fitting.feature_cache import cached_features

    parts = np.tile(speech, 10).reshape(-1, SHORT_S * SAMPLE_RATE)
    clips = [Clip(folder / f"clip{number}.flac", "one") for number in range(len(parts))]
    for clip, part in zip(clips, parts, strict=True):
        soundfile.write(clip.path, part, SAMPLE_RATE)
    for name in ("first time", "from the cache"):
        spent = cpu_ms_per_second(
            lambda _: len(cached_features(clips, FrontEnd(), folder / "cache", None)), parts.ravel()
        )
        row(name, [spent])


def monitor(speech: Floats, folder: Path) -> None:
    """The whole of `run` in real time, from a microphone and from a pipe, and its dashboard"""
    recording = repeated(folder / "minute.wav", speech, 1)
    for source in ((), ("--pipe",)):
        _script("whole_monitor.py", f"--recording={recording}", *source)
    _script("latency.py")


def history(speech: Floats, folder: Path) -> None:
    """Trends and reports in Python, on a month and on ten years"""
    for years in (1 / 12, 10):
        _script("history_speed.py", f"--years={years}")


def _script(name: str, *arguments: str) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name(name), *arguments], check=True)


PARTS = {
    part.__name__: part
    for part in (
        *(peers, monitor, blocks, commands, start, many, long, training),
        *(tasks, stored, history, trials, comparing),
    )
}


@click.command(help=__doc__)
@click.argument("speech", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)))
@click.option("--model", "models", multiple=True, help="For the parts that time each model.")
def main(speech: Path, only: tuple[str, ...], models: tuple[str, ...]) -> None:
    MODELS[:] = models or MODELS
    samples = np.zeros(0, np.float32)
    for path in audio_files(speech):
        if len(samples) < SPEECH_S * SAMPLE_RATE:
            samples = np.concatenate([samples, load_audio(path)])
    samples = np.resize(samples, SPEECH_S * SAMPLE_RATE)
    for name in only or PARTS:
        print(f"\n{PARTS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](samples, Path(folder))


if __name__ == "__main__":
    main()
