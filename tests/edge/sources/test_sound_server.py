"""The real PortAudio and PulseAudio, in a process of their own, since both keep global state."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.programs import program
from support.virtual_microphone import VirtualMicrophone
from support.waiting import wait_for

CLIENT_SETTINGS = Path(__file__).parents[3] / "deploy/pulse-client.conf"
LISTENER = """
from voxgauge.sources.microphone import Microphone
from voxgauge.sources.portaudio import PortAudio
from voxgauge.system.wakeup import Wakeup
microphone = Microphone(PortAudio(), Wakeup(), device="pulse")
while True:
    samples = microphone.read(0.3).samples
    print(microphone.health().microphone, "tone" if samples.any() else "nothing", flush=True)
"""


@pytest.fixture
def listen(tmp_path):
    """Starts a listener, and returns a function that gives its lines so far."""
    with ExitStack() as stack:

        def start(environment):
            log = tmp_path / "heard"
            output = stack.enter_context(log.open("w"))
            command = [sys.executable, "-c", LISTENER]
            process = subprocess.Popen(command, env=os.environ | environment, stdout=output)
            stack.enter_context(process)
            stack.callback(process.kill)
            return lambda: log.read_text().splitlines()

        yield start


@pytest.mark.parametrize("named", [{"PULSE_SOURCE": "usb"}, {}])
def test_no_other_source_is_heard_in_the_microphones_place(listen, named):
    """The microphone is silent, and the other source is a tone."""
    with VirtualMicrophone() as server:

        def plug_in():
            return server.control("load-module", "module-null-source", "source_name=usb")

        def wait_until(state):
            seen = len(heard())
            wait_for(lambda: f"{state} nothing" in heard()[seen:])

        server.plug_in()
        server.control("load-module", "module-sine", "sink=null")
        module = plug_in()
        server.control("set-default-source", "usb")
        heard = listen(server.environment | named)
        wait_until("listening")
        server.control("set-default-source", "null.monitor")
        server.control("unload-module", module)
        wait_until("missing")
        plug_in()
        wait_until("listening")
        stream = server.control("list", "short", "source-outputs").split()[0]
        server.control("move-source-output", stream, "null.monitor")
        wait_until("stalled")
        wait_until("listening")
        assert not [line for line in heard() if "tone" in line]


def test_the_service_hears_pulseaudio_through_systemds_proxy(listen):
    with VirtualMicrophone() as server, ExitStack() as stack:
        server.plug_in(shared_memory=True)
        server.control("load-module", "module-sine", "sink=null")
        inner = Path(server.environment["PULSE_SERVER"].removeprefix("unix:"))
        outer = inner.with_name("proxy")
        proxy = [
            program("systemd-socket-activate"),
            "-l",
            outer,
            "/lib/systemd/systemd-socket-proxyd",
        ]
        stack.callback(stack.enter_context(subprocess.Popen([*proxy, inner])).kill)
        wait_for(outer.exists)
        service = {"PULSE_SERVER": f"unix:{outer}", "PULSE_CLIENTCONFIG": str(CLIENT_SETTINGS)}
        heard = listen(server.environment | service)
        wait_for(lambda: "listening tone" in heard(), 15)


def test_listing_microphones_loads_no_codecs():
    script = """
from voxgauge.sources.portaudio import PortAudio
assert "pulse" in [device.name for device in PortAudio().devices()]
assert "libavcodec" not in open("/proc/self/maps").read()
assert "libswresample" not in open("/proc/self/maps").read()
"""
    with VirtualMicrophone() as server:
        server.plug_in()
        environment = os.environ | server.environment
        subprocess.run([sys.executable, "-c", script], env=environment, check=True)
