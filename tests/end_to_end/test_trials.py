"""A rig's trials, through a real monitor and a real Mosquitto."""

import csv
import json
import os
import random
import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from support.waiting import wait_for

from voxgauge import score_file

RATE = 32_000
EXAMPLE = Path(__file__).parents[2] / "examples/run_trials.py"
LOSSES = (None, "mild", "moderate")


@pytest.fixture
def run(mosquitto):
    return ("run", "--id", "test", "--broker", mosquitto.url, "--no-dashboard")


@pytest.fixture
def rig(run):
    return (*run, "--model", "hearing", "--input", "-", "--rate", RATE)


@pytest.fixture(scope="module")
def voice(speech):
    start = np.argmax(np.abs(speech) > 0.05)
    return (soxr.resample(speech[start:][:48_000], 16_000, RATE) * 16_000).astype("<i2")


def test_500_trials_match_their_labels_though_commands_are_lost_repeated_and_late(
    rig, start_voxgauge, subscriber, voice
):
    monitor = start_voxgauge(*rig, "--channels", 4, "--ears", "4,3", "--full-scale-db-spl", 95)
    subscriber.wait("session")
    subscriber._client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    deadline = time.monotonic() + 300
    chance, sent, played = random.Random(0), [], {}

    def command(**fields):
        """Wait for its answer, and sometimes repeat it or any earlier one."""
        sent.append(json.dumps(fields))
        seen, wanted = len(subscriber.received), f'"id":"{fields["id"]}"'.encode()
        for payload in (
            sent[-1],
            *chance.choices([sent[-1], chance.choice(sent)], k=len(sent) % 3),
        ):
            subscriber.send(payload)
        while not any(t == "session" and wanted in p for t, p, _ in subscriber.received[seen:]):
            assert time.monotonic() < deadline
            time.sleep(0.001)

    late_stop, position_s = None, 0.0
    for number in range(500):
        label, loss = f"trial {number}", chance.choice(LOSSES)
        command(action="start", id=f"start {number}", label=label, hearing_loss=loss)
        if late_stop:
            command(**late_stop)
        # Sound in a random ear, or none, shows whose audio a summary holds.
        frames, ear = chance.choice([0, 64, 6000, 8000]), chance.choice(["left", "right", None])
        samples = np.zeros((frames, 4), "<i2")
        samples[:, {"left": 3, "right": 2, None: 0}[ear]] = voice[:frames]
        monitor.stdin.write(samples.tobytes())
        monitor.stdin.flush()
        played[label] = (loss or "none", frames, ear, position_s)
        position_s += frames / RATE
        stop, late_stop = {"action": "stop", "id": f"stop {number}", "label": label}, None
        match chance.choice(["sent", "sent", "lost", "late"]):
            case "sent":
                command(**stop)
            case "late":
                late_stop = stop
    monitor.stdin.close()
    assert monitor.wait(60) == 0
    subscriber.wait_status("stopped")

    summaries = subscriber.messages("summary")
    assert [each["label"] for each in summaries] == list(played)
    for summary, (loss, frames, ear, _) in zip(summaries, played.values(), strict=True):
        assert (summary["hearing_loss"], summary["full_scale_db_spl"]) == (loss, 95)
        scored = {side for side in ("left", "right") if summary[side] is not None}
        assert scored == {ear} if ear and frames > 64 else scored <= {ear}
        assert summary["score"] == summary[ear] if scored else summary["reason"] == "no_speech"
    answers = subscriber.messages("session", action="start")
    assert len(answers) > 600
    for answer in answers:
        assert answer["label"] == answer["id"].replace("start", "trial")
        assert answer["offset_s"] == pytest.approx(played[answer["label"]][3], abs=0.001)


def test_the_example_gives_each_trial_the_score_of_its_file(
    rig, start_voxgauge, mosquitto, subscriber, voice, tmp_path
):
    reader, writer = os.pipe()
    start_voxgauge(*rig, "--channels", 2, "--model", "cnn", stdin=reader)
    subscriber.wait("session")
    noisy = (voice + np.random.default_rng(0).normal(0, 3000, len(voice))).astype("<i2")
    trials = {"aid A": (voice, noisy), "aid B": (noisy, voice // 4), "off": (0 * voice, 0 * voice)}
    files = [tmp_path / f"{label}.wav" for label in trials]
    for file, ears in zip(files, trials.values(), strict=True):
        soundfile.write(file, np.stack(ears, axis=1), RATE)
    # The player inherits the script's standard error, which is the monitor's input.
    play = "import sys, wave; sys.stderr.buffer.write(wave.open(sys.argv[1]).readframes(10**6))"
    player = shlex.join([sys.executable, "-c", play])
    flags = ("--id=test", f"--port={mosquitto.port}", "--hearing-loss=mild", "--tail-s=0")
    with os.fdopen(reader), os.fdopen(writer, "w") as pipe:
        done = subprocess.run(
            [sys.executable, EXAMPLE, *files, *flags, f"--player={player}"],
            stdout=subprocess.PIPE,
            stderr=pipe,
            text=True,
            check=True,
            timeout=60,
        )
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [(row["label"], row["hearing_loss"]) for row in rows] == [(t, "mild") for t in trials]
    for row, file in zip(rows[:2], files, strict=False):
        verdict = score_file(file, model="hearing", hearing_loss="mild")
        for field in ("score", "left", "right"):
            assert float(row[field]) == pytest.approx(getattr(verdict, field), abs=0.01)
    assert (rows[2]["score"], rows[2]["reason"]) == ("", "no_speech")
    wait_for(lambda: len(subscriber.messages("summary", model="cnn", hearing_loss=None)) == 3)


def test_a_trial_with_a_reference_gets_the_haspi_of_its_file(
    rig, start_voxgauge, subscriber, voice, tmp_path
):
    noisy = (voice + np.random.default_rng(0).normal(0, 1500, len(voice))).astype("<i2")
    (tmp_path / "clean").mkdir()
    soundfile.write(tmp_path / "clean/one.wav", voice, RATE)
    soundfile.write(tmp_path / "noisy.wav", noisy, RATE)
    expected = score_file(tmp_path / "noisy.wav", reference=tmp_path / "clean/one.wav")
    monitor = start_voxgauge(*rig, "--reference-dir", tmp_path / "clean")
    wait_for(lambda: subscriber.messages("session"), 120)
    subscriber.command("which", "list_references")
    assert subscriber.wait("references", id="which")["names"] == ["one.wav"]
    for number, name in enumerate(("two.wav", "../noisy.wav")):
        refusal = subscriber.command(number, "start", reference=name)
        assert (refusal["state"], name in refusal["error"]) == ("idle", True)
    for label, ending in (("whole", "stop"), ("muted", "mute")):
        subscriber.command(label, "start", label=label, reference="one.wav")
        monitor.stdin.write(noisy.tobytes())
        monitor.stdin.flush()
        subscriber.command(ending, ending)
    whole = subscriber.wait("summary", label="whole", method="haspi", reference="one.wav")
    for field in ("score", "mbstoi", "hasqi"):
        assert whole[field] == pytest.approx(getattr(expected, field), abs=0.01)
    subscriber.wait("summary", label="muted", score=None, reason="cut_short")


def test_a_recording_imported_for_another_listener_is_scored_anew(
    run, run_voxgauge, subscriber, speech_file
):
    for loss in ("none", "moderate"):
        flags = ("--model", "hearing", "--hearing-loss", loss, "--input", speech_file, "--fast")
        assert run_voxgauge(*run, *flags, "--recorded-at", "2025-03-01T09:30Z").returncode == 0
        assert subscriber.wait("summary", hearing_loss=loss)["score"] == pytest.approx(
            score_file(speech_file, model="hearing", hearing_loss=loss).score, abs=0.01
        )
    assert not subscriber.messages("trend")
