from datetime import UTC, datetime

import pytest

from voxgauge import SettingsError
from voxgauge.profile import PROFILE_FILE, Calibration, Profile, Voiceprint

NOW = datetime(2025, 3, 1, tzinfo=UTC)
VOICE = Voiceprint(
    encoder="v", embedding=(0.5, -0.25), pitch_hz=120, speech_s=30, microphone="desk", created=NOW
)


def calibration(microphone, offset_db):
    return Calibration(microphone=microphone, offset_db=offset_db, created=NOW)


def test_it_is_saved_privately_and_read_back(tmp_path):
    assert Profile.load(tmp_path) == Profile()
    profile = Profile().with_voiceprint(VOICE).with_calibration(calibration("desk", 94))
    profile.save(tmp_path)
    (file,) = tmp_path.iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    assert Profile.load(tmp_path) == profile


def test_each_microphone_keeps_its_latest_calibration():
    profile = Profile()
    for each in (calibration("desk", 90), calibration("headset", 100), calibration("desk", 95)):
        profile = profile.with_calibration(each)
    assert [profile.calibration(name).offset_db for name in ("desk", "headset")] == [95, 100]
    assert profile.without_calibration("desk").calibration("desk") is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (b"\xff\x00", "damaged"),
        (b'{"voiceprint": 3}', "damaged"),
        (b'{"format": 2, "voiceprint": 3}', "has format 2"),
    ],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, content, cause):
    (tmp_path / PROFILE_FILE).write_bytes(content)
    with pytest.raises(SettingsError, match=f"{PROFILE_FILE}: {cause}"):
        Profile.load(tmp_path)
