import time
from contextlib import suppress

import numpy as np
import pytest
from support.virtual_microphone import VirtualMicrophone
from support.waiting import wait_for

from voxgauge.monitor.dispatcher import Dispatcher
from voxgauge.sources.devices import MicrophoneUnavailable
from voxgauge.sources.microphone import LONGEST_LAG_S
from voxgauge.sources.portaudio import PortAudio


def test_a_loop_that_fell_behind_says_so_and_goes_on_from_the_present(
    start_monitor, subscriber, speech_file, hold
):
    stuck = hold(Dispatcher.obey)
    with VirtualMicrophone() as microphone:
        microphone.plug_in()
        environment = microphone.environment | stuck.environment
        monitor = start_monitor(source=("--device", "pulse"), environment=environment)
        subscriber.wait("health", microphone="listening")
        with stuck:
            subscriber.send('{"action": "stop"}')
            stuck.wait_until_reached()
            time.sleep(LONGEST_LAG_S + 2)  # The fault itself: real time passes, and audio with it.
        health, *_ = wait_for(
            lambda: [each for each in subscriber.messages("health") if each["dropped_s"] > 3]
        )
        microphone.play(speech_file)
        score = subscriber.wait("score")
    assert health["lag_s"] > 2
    assert score["offset_s"] > health["dropped_s"]
    assert "did not keep up" in monitor.log()


def test_a_lost_microphone_ends_the_trial_and_leaves_it_unranked(
    start_monitor, subscriber, speech_file
):
    with VirtualMicrophone() as microphone:
        microphone.plug_in()
        flags = {"source": ("--device", "pulse"), "environment": microphone.environment}
        start_monitor("--model", "hearing", **flags)
        subscriber.wait("health", microphone="listening")
        subscriber.command("a", "start", label="aid A")
        microphone.play(speech_file)
        subscriber.wait("score")
        microphone.unplug()
        trial = subscriber.wait("summary", label="aid A")
    assert (trial["ended_by"], trial["score"], trial["reason"]) == ("microphone", None, "cut_short")
    subscriber.wait("session", state="idle", ended_by="microphone")


def test_a_piped_microphone_is_live_and_its_stall_is_reported(start_monitor, subscriber, query):
    monitor = start_monitor()
    monitor.speak(5)
    subscriber.wait("health", microphone="stalled")
    monitor.communicate(timeout=30)
    assert query("SELECT basis FROM summaries") == [("unverified",)]


def test_stereo_piped_as_one_channel_is_refused_and_nothing_is_stored(start_monitor, speech, query):
    monitor = start_monitor()
    with suppress(BrokenPipeError):
        monitor.communicate((np.repeat(speech, 2) * 32_767).astype("<i2").tobytes(), timeout=30)
    assert (monitor.wait(30), "add --channels 2" in monitor.log()) == (1, True)
    assert query("SELECT count(*) FROM summaries") == [(0,)]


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
