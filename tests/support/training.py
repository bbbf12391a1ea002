"""Runs `voxgauge-train`, and makes a corpus for it."""

import numpy as np
import soundfile
from click.testing import CliRunner
from scipy import signal

from voxgauge_train.cli import main


def run(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def write_corpus(folder, speech, clear, muffled, *, pause_samples=0):
    """Four speakers of clear speech and four of muffled, each saying other parts of the demo."""
    rng, rows = np.random.default_rng(0), ["path,speaker,label,sex"]
    dulled = signal.lfilter(*signal.butter(2, 900, fs=16_000), speech)
    for label, voice in {clear: speech, muffled: dulled}.items():
        for number in range(24):
            start, speaker = rng.integers(len(voice) - 32_000), f"{label}{number % 4}"
            clip = np.append(voice[start : start + 32_000], rng.normal(0, 1e-4, pause_samples))
            soundfile.write(folder / f"{label}{number}.wav", clip, 16_000)
            rows.append(f"{label}{number}.wav,{speaker},{label},{'FM'[number % 2]}")
    (folder / "manifest.csv").write_text("\n".join([*rows, f"missing.wav,{clear}0,{clear},F"]))
    return folder
