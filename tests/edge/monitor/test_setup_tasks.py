import numpy as np
import pytest
from support.records import EPOCH

from voxgauge.messages import Score, Setup, Summary, Unscored
from voxgauge.profile import PROFILE_FILE, Calibration, Profile, Voiceprint

RATE = 16_000


def obey(device, action, **fields):
    device.obey(action, **fields)
    return device.setup.status()


def hear(device, samples):
    device.hear(samples, parts=len(samples) // RATE)
    return device.setup.status()


def test_enrolling_ends_a_session_and_holds_from_the_next_minute(device, speech, tmp_path):
    obey(device, "start")
    obey(device, "enroll")
    assert [each.kind for each in device.sent(Summary)] == ["session"]
    assert hear(device, np.tile(speech, 3)).state == "done"
    progress = [each.progress for each in device.sent(Setup)]
    assert progress == sorted(progress) and len(progress) > 10
    obey(device, "start")
    assert [each.speaker for each in device.sent(Summary)[1:]] == ["unverified", "enrolled"]
    assert Profile.load(tmp_path).voiceprint.microphone == "USB"
    assert obey(device, "forget_voice").enrolled_at is None
    assert Profile.load(tmp_path).voiceprint is None


def test_the_voice_can_be_enrolled_from_practice(device, speech, tmp_path):
    assert "read a few more" in device.obey("enroll", from_practice=True)[-1].error
    device.obey("start")
    hear(device, np.tile(speech, 2))
    device.obey("stop")
    assert device.sent(Setup)[-1].can_enroll
    assert obey(device, "enroll", from_practice=True).enrolled_at
    assert Profile.load(tmp_path).voiceprint


def test_a_calibration_follows_its_microphone_to_a_new_name(new_device, speech, tmp_path):
    calibration = Calibration(microphone="default", offset_db=90, created=EPOCH)
    Profile().with_calibration(calibration).save(tmp_path)
    device = new_device(tmp_path)
    device.dispatcher.rename_microphone("default", "USB")
    assert hear(device, speech[:RATE]).calibrated_at == EPOCH
    assert [each.microphone for each in Profile.load(tmp_path).calibrations] == ["USB"]
    assert device.asked == [("default", "USB")]


def test_a_profile_that_an_import_changed_is_taken_up(device, speech, tmp_path):
    calibration = Calibration(microphone="USB", offset_db=90, created=EPOCH)
    Profile().with_calibration(calibration).save(tmp_path)
    device.dispatcher.reload_profile()
    assert hear(device, speech[:RATE]).calibrated_at == EPOCH


def test_a_calibration_holds_for_its_microphone_alone(device, speech):
    tone = 0.1 * np.sqrt(2) * np.sin(np.arange(7 * RATE, dtype=np.float32))
    assert obey(device, "meter_reading", db_spl=80).calibrated_at is None
    obey(device, "calibrate", steady=True, db_spl=80)
    assert hear(device, tone).calibrated_at
    hear(device, speech[: 4 * RATE])
    score = device.sent(Score)[-1]
    assert score.level_db_spl == pytest.approx(score.level_dbfs + 100, abs=0.1)
    device.microphone = "other"
    assert hear(device, speech[: 4 * RATE]).calibrated_at is None
    assert device.sent(Score)[-1].level_db_spl is None


@pytest.mark.parametrize(
    ("action", "state"), [("cancel", "idle"), ("mute", "failed"), ("start", "failed")]
)
def test_an_interrupted_task_changes_nothing(device, speech, tmp_path, action, state):
    obey(device, "calibrate", db_spl=70)
    assert 0 < hear(device, speech[: 4 * RATE]).progress < 1
    obey(device, action)
    assert hear(device, speech[: 10 * RATE]).state == state
    assert not (tmp_path / PROFILE_FILE).exists()


def test_problems_are_named(device, speech, tmp_path):
    obey(device, "mute")
    assert "muted" in obey(device, "enroll").problem
    obey(device, "unmute")
    obey(device, "calibrate", db_spl=70)
    assert "gain is too high" in hear(device, np.clip(30 * speech[: 4 * RATE], -1, 1)).problem
    assert device.sent(Unscored)[-1].reason == "clipped"
    (tmp_path / "profile.new").mkdir()
    failed = hear(device, speech)
    assert (failed.state, failed.calibrated_at) == ("failed", None)
    assert "cannot write" in failed.problem


def test_a_voiceprint_from_another_encoder_asks_for_a_new_one(new_device, speech, tmp_path):
    old = Voiceprint(
        encoder="old", embedding=(1.0,), pitch_hz=100, speech_s=30, microphone="USB", created=EPOCH
    )
    Profile(voiceprint=old).save(tmp_path)
    status = hear(new_device(tmp_path), speech[:RATE])
    assert (status.state, status.enrolled_at) == ("failed", None)
    assert "enrol" in status.problem
