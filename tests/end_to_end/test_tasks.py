"""Each task reaches its user under the same names, from a manifest and over MQTT."""

import csv
import io
import json

import numpy as np
import pytest
import soundfile
from support.voices import RATE, in_a_room, sung, syllables, vowel

from voxgauge.demo.sounds import SENTENCES, sentences_in

PROMPT = SENTENCES[0]
FIELDS = {
    "reading": ("score", "sounds_recognised", "words_per_minute"),
    "vowel": ("repetitions", "longest_vowel_s", "cpps_db", "hnr_db"),
    "glide": ("repetitions", "pitch_low_hz", "pitch_high_hz"),
    "syllables": ("repetitions", "repetitions_per_s", "repetition_cv"),
}


@pytest.fixture(scope="module")
def sounds(speech):
    return {
        "reading": in_a_room(sentences_in(speech)[PROMPT]),
        "vowel": in_a_room(vowel(3)),
        "glide": in_a_room(sung(np.geomspace(120, 300, 3 * RATE))),
        "syllables": in_a_room(syllables(np.arange(12) / 4, 0.12)),
    }


def test_a_manifest_gives_the_same_figures_scored_and_reported(run_voxgauge, sounds, tmp_path):
    def by_task(*arguments):
        done = run_voxgauge(*arguments, "--csv")
        assert done.returncode == 0
        return {row["task"]: row for row in csv.DictReader(io.StringIO(done.stdout))}

    rows = ["file;task;prompt;recorded_at"]
    for task, samples in sounds.items():
        soundfile.write(tmp_path / f"{task}.wav", samples, RATE)
        rows.append(f"{task}.wav;{task};{PROMPT * (task == 'reading')};2025-03-01")
    (manifest := tmp_path / "visit.csv").write_text("\n".join(rows))
    scored = by_task("score", "--manifest", manifest)
    assert run_voxgauge("import", manifest).returncode == 0
    reported = by_task("report", "--by", "session")
    for task, names in FIELDS.items():
        for name in names:
            assert float(reported[task][name]) == pytest.approx(float(scored[task][name]), abs=0.01)
    assert reported["reading"]["connected_speech_s"] == reported["reading"]["speech_s"]


def test_each_task_is_started_and_summed_up_over_mqtt(
    start_voxgauge, mosquitto, subscriber, sounds
):
    monitor = start_voxgauge(
        *("run", "--id", "test", "--broker", mosquitto.url, "--input", "-", "--rate", RATE)
    )
    subscriber.wait("session", state="idle")
    for task, samples in sounds.items():
        prompt = {"prompt": PROMPT} if task == "reading" else {}
        assert subscriber.command(task, "start", task=task, **prompt)["state"] == "active"
        quiet = in_a_room(samples[:0], margin_s=3)
        monitor.stdin.write((np.r_[samples, quiet] * 32_767).astype("<i2").tobytes())
        monitor.stdin.flush()
        # The pipe holds 2 s, so all but the quiet has been read.
        subscriber.command(f"stop {task}", "stop")
        summary = subscriber.wait("summary", task=task)
        assert None not in [summary[name] for name in FIELDS[task]], json.dumps(summary)
    words = subscriber.wait("summary", task="reading")["words"]
    assert [each["word"] for each in words] == PROMPT.replace(".", "").replace(",", "").split()
