import json

import numpy as np
import pytest
import soundfile
from support.voices import RATE, in_a_room, larger_speaker, vowel


@pytest.fixture(autouse=True)
def recordings(speech, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sounds = {
        "me": speech,
        "other": larger_speaker(speech[: 5 * RATE]),
        "ah": in_a_room(vowel(3, 190)),
    }
    for name, samples in sounds.items():
        soundfile.write(f"{name}.wav", samples, RATE)


def test_score_uses_an_enrolment_and_a_calibration_only_when_asked(run_voxgauge):
    def score(*flags):
        done = run_voxgauge("score", "me.wav", "other.wav", "ah.wav", "--json", *flags)
        return [json.loads(line) for line in done.stdout.splitlines()]

    assert run_voxgauge("enroll", "--input", "me.wav").stdout.startswith("Enrolled")
    assert run_voxgauge("calibrate", "--input", "ah.wav", "--db-spl", 75).returncode == 0
    me, other, ah = score("--profile")
    assert [row["reason"] for row in (me, other, ah)] == [None, "other_speaker", "no_speech"]
    assert ah["level_db_spl"] == pytest.approx(75, abs=0.1)
    assert ah["longest_vowel_s"] == pytest.approx(3, abs=0.15)
    _, other, ah = score()
    assert (other["reason"], ah["level_db_spl"]) == (None, None)
    assert run_voxgauge("enroll", "--forget").stdout.startswith("Removed")
    _, other, ah = score("--profile")
    assert other["reason"] is None
    assert ah["level_db_spl"] is not None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["enroll", "--input", "ah.wav"], "enrolling needs 10 s"),
        (["enroll", "--input", "absent.wav"], "absent.wav"),
        (["enroll", "--from-practice"], "needs 20 s of one voice"),
        (["calibrate", "--input", "ah.wav"], "--db-spl"),
        (["score", "me.wav", "--profile"], "has no profile"),
    ],
)
def test_what_cannot_be_done_gets_one_line_and_saves_nothing(
    run_voxgauge, tmp_path, arguments, cause
):
    done = run_voxgauge(*arguments)
    (error,) = done.stderr.splitlines()
    assert done.returncode
    assert cause in error
    assert not list(tmp_path.rglob("profile*"))


def test_the_voice_of_an_import_can_be_enrolled_afterwards(run_voxgauge, speech):
    soundfile.write("long.wav", np.tile(speech, 2), RATE)
    assert run_voxgauge("import", "long.wav", "--recorded-at", "2025-03-01").returncode == 0
    assert run_voxgauge("enroll", "--from-practice").stdout.startswith("Enrolled")
    done = run_voxgauge("score", "me.wav", "other.wav", "--json", "--profile")
    reasons = [json.loads(line)["reason"] for line in done.stdout.splitlines()]
    assert reasons == [None, "other_speaker"]
