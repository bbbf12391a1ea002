import signal
import time

import pytest
from support.virtual_microphone import VirtualMicrophone
from support.waiting import wait_for

from voxgauge.sources.devices import MicrophoneUnavailable
from voxgauge.sources.portaudio import PortAudio


def test_a_frozen_monitor_reports_the_loss_and_goes_on_from_the_present(
    start_monitor, subscriber, speech_file
):
    with VirtualMicrophone() as microphone:
        microphone.plug_in()
        monitor = start_monitor(source=("--device", "pulse"), environment=microphone.environment)
        subscriber.wait("health", microphone="listening")
        began = time.monotonic()
        monitor.send_signal(signal.SIGSTOP)
        time.sleep(4)
        monitor.send_signal(signal.SIGCONT)
        microphone.play(speech_file)
        score = subscriber.wait("score")
        heard_after_s = time.monotonic() - began
        wait_for(lambda: [h for h in subscriber.messages("health") if h["dropped_s"] > 3])
    # The lost time is in the stream once.
    assert 4 < score["offset_s"] < heard_after_s + 2
    assert "did not keep up" in monitor.log()


def test_digital_silence_has_no_level(start_monitor, subscriber):
    monitor = start_monitor()
    subscriber.command("a", "start", duration_s=3)
    monitor.stdin.write(bytes(3 * 32_000))
    monitor.stdin.flush()
    silent = subscriber.wait("summary", reason="no_speech")
    assert (silent["level_dbfs"], silent["level_db_spl"]) == (None, None)
    subscriber.command("b", "start", duration_s=5)
    monitor.speak(5)
    spoken = subscriber.wait("summary", seq=2)
    assert spoken["level_dbfs"] < 0
    assert spoken["level_db_spl"] is None


def test_portaudio_that_cannot_start_yet_is_tried_again(monkeypatch):
    with VirtualMicrophone():  # Which says whether PortAudio is installed.
        audio = PortAudio()
        import sounddevice

        def refuse():
            raise sounddevice.PortAudioError("Can't connect to server")

        with monkeypatch.context() as patch:
            patch.setattr(sounddevice, "_initialize", refuse)
            for _ in range(2):
                with pytest.raises(MicrophoneUnavailable, match="connect to server"):
                    audio.devices()
        assert isinstance(audio.devices(), list)
