import os
import subprocess
import sys

import pytest
import soundfile
import soxr
from hypothesis import settings
from support.mosquitto import Mosquitto
from support.subscriber import Subscriber

from voxgauge.demo import RECORDING

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_user_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("VOXGAUGE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def speech():
    """The demo's synthetic speech, at 16 kHz."""
    samples, _ = soundfile.read(RECORDING, dtype="float32")
    samples.flags.writeable = False
    return samples


@pytest.fixture(scope="session")
def speech_file(speech, tmp_path_factory):
    """Its first eight seconds, as a 48 kHz WAV file."""
    path = tmp_path_factory.mktemp("speech") / "speech.wav"
    soundfile.write(path, soxr.resample(speech[: 8 * 16_000], 16_000, 48_000), 48_000)
    return path


@pytest.fixture
def mosquitto(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def subscriber(mosquitto):
    """Watches the device `test`."""
    with Subscriber(mosquitto.port) as watcher:
        yield watcher


@pytest.fixture
def before_start(tmp_path):
    """The environment in which a process first runs this code."""

    def environment(code):
        (tmp_path / "sitecustomize.py").write_text(code)
        return {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}

    return environment


@pytest.fixture
def start_voxgauge(tmp_path):
    """Starts the command. The process has a pipe for `stdin`, and `log()` reads its errors."""
    processes = []

    def start(*arguments, environment=None, **streams):
        log = tmp_path / f"stderr-{len(processes)}.log"
        with log.open("wb") as errors:
            process = subprocess.Popen(
                [sys.executable, "-m", "voxgauge", *map(str, arguments)],
                env=os.environ | (environment or {}),
                **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors} | streams,
            )
        process.log = log.read_text
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        with process:
            print(process.log())


@pytest.fixture
def run_voxgauge(start_voxgauge):
    """Runs the command to its end."""

    def run(*arguments, stdin=b"", environment=None):
        process = start_voxgauge(*arguments, environment=environment)
        output, _ = process.communicate(stdin, timeout=120)
        return subprocess.CompletedProcess(
            arguments, process.returncode, output.decode(), process.log()
        )

    return run
