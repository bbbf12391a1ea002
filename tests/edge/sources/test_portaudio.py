import json
import signal
import subprocess
import sys

from support.virtual_microphone import VirtualMicrophone

from voxgauge.system.state_folder import default_state_folder
from voxgauge.trends import History


def test_speech_reaches_a_subscriber_from_a_late_and_replugged_microphone(
    start_voxgauge, run_voxgauge, mosquitto, subscriber, speech_file
):
    with VirtualMicrophone() as microphone:
        monitor = start_voxgauge(
            *("run", "--device", "pulse", "--id", "test", "--broker", mosquitto.url),
            environment=microphone.environment,
        )
        subscriber.wait("health", microphone="missing")
        for _ in range(2):
            subscriber.received.clear()
            microphone.plug_in()
            subscriber.wait("health", microphone="listening", source="pulse")
            microphone.play(speech_file)
            subscriber.wait("score")
            listed = run_voxgauge("devices", "--json", environment=microphone.environment).stdout
            assert "pulse" in [json.loads(line)["name"] for line in listed.splitlines()]
            microphone.unplug()
            subscriber.wait("health", microphone="missing")
        monitor.send_signal(signal.SIGTERM)
        assert monitor.wait(30) == 0
    subscriber.wait_status("stopped")
    assert subscriber.wait("summary")["speech_s"] > 0
    # Nobody enrolled or started a session, so the speech is kept but enters no trend.
    (period,) = History(default_state_folder()).periods()
    assert (period.microphone, period.series) == ("pulse", [])
    assert period.total.left_out_s["unverified"] > 0
    assert subscriber.wait("trend")["direction"] == "insufficient_data"
    assert "ALSA" not in monitor.log()


def test_a_hung_driver_ends_the_process():
    script = """
import time
from voxgauge.sources import portaudio
portaudio._HANG_S = 0.1
with portaudio._exit_if_hung():
    time.sleep(60)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert (done.returncode, done.stderr) == (1, b"voxgauge: the audio driver hung for 0.1 s\n")
