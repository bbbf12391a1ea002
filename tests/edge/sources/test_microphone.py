import sys

import numpy as np
import pytest

from voxgauge import SettingsError, VoxgaugeError
from voxgauge.doctor.microphone import judge_microphone, portaudio_fault
from voxgauge.sources.devices import Device, MicrophoneUnavailable
from voxgauge.sources.microphone import CLOSE_LINGER_S, IDLE_BLOCK_S, REOPEN_SILENT_S, Microphone
from voxgauge.sources.portaudio import NEEDS_SOUND_SERVER, PortAudio
from voxgauge.system.clock import WallClock


def device(name, **fields):
    return Device(**{"index": 0, "full_name": name, "sample_rate": 44_100, "channels": 2} | fields)


class Rig:
    """Stands in for PortAudio, the Wakeup and the clock: waiting is what makes time pass."""

    def __init__(self, *present, **settings):
        self.present, self.opened = list(present), []
        self.now, self.level, self.flowing, self.busy = 0.0, 0.1, True, False
        self._receiver, self._block_s, self.behind_alias = None, IDLE_BLOCK_S, None
        self.swing = -1
        self.microphone = Microphone(
            self, self, clock=WallClock(steady=lambda: self.now), **settings
        )

    def devices(self):
        return self.present

    def start(self, device, block_frames, receiver, ended):
        if self.busy:
            raise MicrophoneUnavailable("busy", "held")
        self.opened.append(device)
        self.end = ended
        self._receiver, self._shape = receiver, (block_frames, device.channels)
        self._block_s = block_frames / device.sample_rate

    def card(self):
        return self.behind_alias

    def strayed(self):
        return False

    def stop(self):
        self._receiver = None

    def set(self):
        self._woken = True

    def wait(self, timeout_s):
        self._woken, deadline = False, self.now + timeout_s
        while not self._woken and self.now < deadline:
            self.tick()

    def tick(self, overflowed=False):
        self.now += self._block_s
        if self._receiver and self.flowing:
            block = np.full(self._shape, self.level, np.float32)
            block[::2] *= self.swing
            self._receiver(memoryview(block.tobytes()), overflowed)

    def read_for(self, seconds):
        blocks, end = [], self.now + seconds
        while self.now < end:
            blocks.append(self.microphone.read(0.5))
        return blocks

    @property
    def state(self):
        return self.microphone.health().microphone


def test_it_opens_at_the_native_format_and_wakes_once_for_each_read():
    rig = Rig(device("USB (hw:1,0)", channels=6, default=True))
    blocks = rig.read_for(5)
    assert {block.samples.shape for block in blocks[2:]} == {(4 * 0.16 * 44_100, 6)}
    assert (blocks[-1].sample_rate, rig.state) == (44_100, "listening")


def test_a_hop_does_not_wait_a_whole_block_for_what_the_resampler_needs():
    rig = Rig(device("USB", default=True))
    rig.microphone.read(0)
    assert len(rig.microphone.read(0.96 + 0.02).samples) < 1.0 * 44_100


def test_a_sound_server_is_opened_in_stereo():
    rig = Rig(device("pulse", channels=32, default=True))
    rig.microphone.read(0.5)
    assert (rig.opened[0].sample_rate, rig.opened[0].channels) == (48_000, 2)


def test_it_waits_for_a_late_then_busy_microphone_and_counts_the_time():
    rig = Rig(device="late usb")
    blocks = rig.read_for(100)
    assert rig.state == "missing"
    rig.present, rig.busy = [device("Late USB (hw:1,0)")], True
    blocks += rig.read_for(5)
    assert rig.state == "busy"
    rig.busy = False
    blocks += rig.read_for(5)
    assert rig.state == "listening"
    covered_s = sum(block.gap_s + len(block.samples) / block.sample_rate for block in blocks)
    assert covered_s == pytest.approx(rig.now, abs=IDLE_BLOCK_S)


def test_after_a_stall_only_the_same_microphone_will_do():
    rig = Rig(device("Replugged (hw:1,0)", default=True))
    rig.read_for(2)
    rig.flowing, rig.present = False, [device("Not Replugged (hw:1,0)", default=True)]
    rig.read_for(10)
    assert rig.state == "missing"
    rig.flowing = True
    rig.present.append(device("Replugged (hw:2,0)"))
    rig.read_for(5)
    assert rig.state == "listening"
    assert [each.full_name for each in rig.opened] == ["Replugged (hw:1,0)", "Replugged (hw:2,0)"]


def test_a_stream_that_says_it_has_ended_is_reopened_at_once():
    rig = Rig(device("USB", default=True))
    rig.read_for(2)
    rig.end()
    rig.read_for(0.5)
    assert (rig.state, len(rig.opened)) == ("listening", 2)


@pytest.mark.parametrize("offset", [0, 0.01])
def test_a_flat_signal_is_reported_and_the_device_is_reopened(offset):
    rig = Rig(device("USB", default=True))
    rig.level, rig.swing = offset, 1
    rig.read_for(REOPEN_SILENT_S + 10)
    assert (rig.state, len(rig.opened)) == ("silent", 2)
    rig.level, rig.swing = 0.1, -1
    rig.read_for(1)
    assert rig.state == "listening"


def test_an_overflow_and_a_slow_reader_become_counted_gaps():
    rig = Rig(device("USB", default=True))
    rig.read_for(1)
    rig.now += 0.3
    rig.tick(overflowed=True)
    assert rig.microphone.read(0.5).gap_s == pytest.approx(0.3)
    for _ in range(round(8 / IDLE_BLOCK_S)):
        rig.tick()
    assert rig.microphone.read(0.5).gap_s == pytest.approx(8)
    health = rig.microphone.health()
    assert (health.dropped_s, health.lag_s) == pytest.approx((8.3, 7.5))


def test_a_round_of_exercises_is_followed_ten_times_a_second_with_one_reopening():
    rig = Rig(device("USB", default=True))
    rig.read_for(1)
    for _ in range(3):
        rig.microphone.follow_closely(True)
        blocks = [rig.microphone.read(0.11) for _ in range(10)]
        assert {(len(block.samples), block.gap_s) for block in blocks} == {(4410, 0)}
        rig.microphone.follow_closely(False)
        rig.read_for(10)
    assert len(rig.opened) == 2
    rig.read_for(CLOSE_LINGER_S)
    assert len(rig.microphone.read(0.1).samples) == 0.16 * 44_100


@pytest.mark.parametrize("asked", [None, "default"])
def test_a_microphone_has_one_name_whatever_its_card_number(asked):
    first = Rig(device("USB: Audio (hw:0,0)"), device("default", default=True), device=asked)
    first.behind_alias = first.present[0]
    third = Rig(device("USB: Audio (hw:2,0)", default=True))
    for rig in (first, third):
        rig.read_for(1)
        assert (rig.microphone.name, rig.microphone.former_names) == ("USB: Audio", ("default",))


def test_a_card_that_was_opened_as_the_default_is_found_again_under_another_number():
    rig = Rig(device("USB (hw:0,0)"), device("default", default=True))
    rig.behind_alias = rig.present[0]
    rig.read_for(1)
    rig.present = [device("Webcam (hw:0,0)"), device("USB (hw:1,0)"), rig.present[1]]
    rig.end()
    rig.read_for(2)
    assert [each.full_name for each in rig.opened] == ["default", "USB (hw:1,0)"]


def test_a_channel_that_the_device_lacks_is_refused():
    with pytest.raises(SettingsError, match="no channel 3: 'USB' has 2"):
        Rig(device("USB", default=True), channel=3).read_for(1)


def test_doctor_has_the_cure_for_a_portaudio_that_needs_a_sound_server(monkeypatch, tmp_path):
    (tmp_path / "sounddevice.py").write_text(
        "class PortAudioError(Exception): ...\n"
        'raise PortAudioError("Unanticipated host error: PulseAudio_Initialize: Can\'t connect")'
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    assert portaudio_fault() == NEEDS_SOUND_SERVER
    assert "apt install pipewire-pulse" in judge_microphone("missing", portaudio_fault()).fix


def test_without_portaudio_the_package_is_named(monkeypatch, tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    with pytest.raises(VoxgaugeError, match="libportaudio2"):
        PortAudio()
