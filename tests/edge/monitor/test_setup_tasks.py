import numpy as np
import pytest
from support.records import EPOCH, time_at

from voxgauge import Scorer
from voxgauge.messages import Command, Score, Setup, Summary, Unscored
from voxgauge.monitor.sessions import Listener
from voxgauge.monitor.setup_tasks import SetupTasks
from voxgauge.profile import PROFILE_FILE, Profile, Voiceprint
from voxgauge.sources import Block

RATE = 16_000


class Device:
    """What the monitor's loop does, with no source or broker."""

    def __init__(self, folder):
        self.microphone, self.messages = "USB", []
        scorer = Scorer(include_declined=True)
        self._listener = Listener(scorer, stream_id="a", time_at=time_at, session_limit_s=100)
        self._tasks = SetupTasks(self._listener, folder, lambda: self.microphone)

    def obey(self, action, **fields):
        command = Command(action=action, **fields)
        self.messages += self._tasks.obey(command) + self._listener.obey(command)
        return self._tasks.status()

    def hear(self, samples):
        for part in np.array_split(samples, len(samples) // RATE):
            self.messages += self._listener.hear(Block(part[:, None], RATE))
            self.messages += self._tasks.advance()
        return self._tasks.status()

    def sent(self, kind):
        return [each for each in self.messages if isinstance(each, kind)]


@pytest.fixture
def device(tmp_path):
    return Device(tmp_path)


def test_enrolling_ends_a_session_and_holds_from_the_next_minute(device, speech, tmp_path):
    device.obey("start")
    device.obey("enroll")
    assert [each.kind for each in device.sent(Summary)] == ["session"]
    assert device.hear(np.tile(speech, 3)).state == "done"
    progress = [each.progress for each in device.sent(Setup)]
    assert progress == sorted(progress) and len(progress) > 10
    device.obey("start")
    assert [each.speaker for each in device.sent(Summary)[1:]] == ["unverified", "enrolled"]
    assert Profile.load(tmp_path).voiceprint.microphone == "USB"
    assert device.obey("forget_voice").enrolled_at is None
    assert Profile.load(tmp_path).voiceprint is None


def test_a_calibration_holds_for_its_microphone_alone(device, speech):
    tone = 0.1 * np.sqrt(2) * np.sin(np.arange(7 * RATE, dtype=np.float32))
    assert device.obey("meter_reading", db_spl=80).calibrated_at is None
    device.obey("calibrate", steady=True, db_spl=80)
    assert device.hear(tone).calibrated_at
    device.hear(speech[: 4 * RATE])
    score = device.sent(Score)[-1]
    assert score.level_db_spl == pytest.approx(score.level_dbfs + 100, abs=0.1)
    device.microphone = "other"
    assert device.hear(speech[: 4 * RATE]).calibrated_at is None
    assert device.sent(Score)[-1].level_db_spl is None


@pytest.mark.parametrize(
    ("action", "state"), [("cancel", "idle"), ("mute", "failed"), ("start", "failed")]
)
def test_an_interrupted_task_changes_nothing(device, speech, tmp_path, action, state):
    device.obey("calibrate", db_spl=70)
    assert 0 < device.hear(speech[: 4 * RATE]).progress < 1
    device.obey(action)
    assert device.hear(speech[: 10 * RATE]).state == state
    assert not (tmp_path / PROFILE_FILE).exists()


def test_problems_are_named(device, speech, tmp_path):
    device.obey("mute")
    assert "muted" in device.obey("enroll").problem
    device.obey("unmute")
    device.obey("calibrate", db_spl=70)
    assert "gain is too high" in device.hear(np.clip(30 * speech[: 4 * RATE], -1, 1)).problem
    assert device.sent(Unscored)[-1].reason == "clipped"
    (tmp_path / "profile.new").mkdir()
    failed = device.hear(speech)
    assert (failed.state, failed.calibrated_at) == ("failed", None)
    assert "cannot write" in failed.problem


def test_a_voiceprint_from_another_encoder_asks_for_a_new_one(speech, tmp_path):
    old = Voiceprint(
        encoder="old", embedding=(1.0,), pitch_hz=100, speech_s=30, microphone="USB", created=EPOCH
    )
    Profile(voiceprint=old).save(tmp_path)
    status = Device(tmp_path).hear(speech[:RATE])
    assert (status.state, status.enrolled_at) == ("failed", None)
    assert "enrol" in status.problem
