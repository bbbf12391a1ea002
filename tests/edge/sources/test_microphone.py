import sys

import numpy as np
import pytest

from voxgauge import SettingsError, VoxgaugeError
from voxgauge.sources.devices import Device, MicrophoneUnavailable
from voxgauge.sources.microphone import REOPEN_SILENT_S, Microphone, block_frames
from voxgauge.sources.portaudio import PortAudio
from voxgauge.system.clock import WallClock

BLOCK_S = block_frames(44_100) / 44_100


def device(name, **fields):
    return Device(**{"index": 0, "full_name": name, "sample_rate": 44_100, "channels": 2} | fields)


class Rig:
    """Stands in for PortAudio, the Wakeup and the clock: waiting is what makes time pass."""

    def __init__(self, *present, **settings):
        self.present, self.opened = list(present), []
        self.now, self.level, self.flowing, self.busy = 0.0, 0.1, True, False
        self._receiver = None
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

    def stop(self):
        self._receiver = None

    def set(self):
        self._woken = True

    def wait(self, timeout_s):
        self._woken, deadline = False, self.now + timeout_s
        while not self._woken and self.now < deadline:
            self.tick()

    def tick(self, overflowed=False):
        self.now += BLOCK_S
        if self._receiver and self.flowing:
            block = np.full(self._shape, self.level, np.float32)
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
    assert {block.samples.shape for block in blocks[1:]} == {(22_050, 6)}
    assert (blocks[-1].sample_rate, rig.state) == (44_100, "listening")


def test_a_sound_server_is_opened_in_stereo_with_blocks_in_phase_with_hops():
    rig = Rig(device("pulse", channels=32, default=True))
    rig.microphone.read(0.5)
    assert (rig.opened[0].sample_rate, rig.opened[0].channels) == (48_000, 2)
    assert block_frames(48_000) == 0.032 * 48_000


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
    assert covered_s == pytest.approx(rig.now, abs=BLOCK_S)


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


def test_exact_zeros_are_reported_and_the_device_is_reopened():
    rig = Rig(device("USB", default=True))
    rig.level = 0
    rig.read_for(REOPEN_SILENT_S + 10)
    assert (rig.state, len(rig.opened)) == ("silent", 2)
    rig.level = 0.1
    rig.read_for(1)
    assert rig.state == "listening"


def test_an_overflow_and_a_slow_reader_become_counted_gaps():
    rig = Rig(device("USB", default=True))
    rig.read_for(1)
    rig.now += 0.3
    rig.tick(overflowed=True)
    assert rig.microphone.read(0.5).gap_s == pytest.approx(0.3)
    for _ in range(round(10 / BLOCK_S)):
        rig.tick()
    assert rig.microphone.read(0.5).gap_s == pytest.approx(10)
    health = rig.microphone.health()
    assert (health.dropped_s, health.lag_s) == pytest.approx((10.3, 9.5))


def test_a_channel_that_the_device_lacks_is_refused():
    with pytest.raises(SettingsError, match="no channel 3: 'USB' has 2"):
        Rig(device("USB", default=True), channel=3).read_for(1)


def test_without_portaudio_the_package_is_named(monkeypatch, tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    with pytest.raises(VoxgaugeError, match="libportaudio2"):
        PortAudio()
