import subprocess

import numpy as np
import pytest
import soundfile
from support.programs import program

from voxgauge import Scorer, score_file

PROMPT = "Please bring me 2 glasses of cold water."


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    path = tmp_path_factory.mktemp("reading") / "take.wav"
    subprocess.run(
        [program("espeak-ng"), "-v", "en-us", "-s", "140", "-w", path, PROMPT], check=True
    )
    return path


def test_a_file_is_rated_against_its_prompt(take):
    result = score_file(take, task="reading", prompt=PROMPT.replace("cold", "fresh cold"))
    assert result.sounds_recognised > 60
    assert min(result.words, key=lambda word: word.recognised).word == "fresh"


def test_another_text_gets_no_figure(take):
    result = score_file(take, task="reading", prompt="The judge thanked everyone for shopping.")
    assert (result.reason, result.score, result.sounds_recognised) == ("off_prompt", None, None)


def test_a_live_reading_ends_within_a_second_of_its_last_word(take):
    speech, rate = soundfile.read(take, dtype="float32")
    end_s = np.flatnonzero(np.abs(speech) > 0.01)[-1] / rate
    samples = np.pad(speech, (0, 3 * rate))
    samples += np.random.default_rng(0).normal(0, 1e-3, len(samples))
    scorer = Scorer(sample_rate=rate)
    scorer.set_task("reading", PROMPT, live=True)
    heard = 0
    while heard < len(samples) and not scorer.task_finished:
        scorer.push(samples[heard : (heard := heard + rate // 20)])
    assert 0 < heard / rate - end_s < 1
    assert scorer.outcome().words_per_minute == pytest.approx(8 * 60 / end_s, rel=0.12)
