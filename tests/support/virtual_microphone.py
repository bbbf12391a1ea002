import os
import subprocess
import tempfile
from ctypes.util import find_library
from pathlib import Path

from support.programs import missing, program
from support.waiting import wait_for


class VirtualMicrophone:
    """A private PulseAudio server. With `environment`, PortAudio's device `pulse` hears `play`."""

    def __enter__(self):
        if not find_library("portaudio"):
            missing("libportaudio2")
        # pytest's folders can be too long for a socket's path.
        self._folder = tempfile.TemporaryDirectory(prefix="pulse-")
        folder = self._folder.name
        self._socket = Path(folder, "native")
        self.environment = {
            "XDG_RUNTIME_DIR": folder,
            "XDG_CONFIG_HOME": folder,
            "PULSE_SERVER": f"unix:{self._socket}",
        }
        self._children = []
        return self

    def plug_in(self, *, shared_memory=False, paced_by_reader=False):
        """`paced_by_reader` wakes it only as often as it asks, as a sound card would.

        A first stream may then take two seconds to begin. Otherwise audio comes every 50 ms.
        """
        self._socket.unlink(missing_ok=True)
        self._spawn(
            *("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no"),
            f"--disable-shm={not shared_memory}",
            f"--load=module-null-sink rate=48000 channels=2 norewinds={not paced_by_reader}",
            f"--load=module-native-protocol-unix socket={self._socket} auth-anonymous=1",
        )
        wait_for(self._socket.exists)

    def control(self, *arguments):
        command, environment = [program("pactl"), *arguments], os.environ | self.environment
        return subprocess.check_output(command, env=environment, text=True).strip()

    def unplug(self):
        while self._children:
            child = self._children.pop()
            child.kill()
            child.wait()

    def play(self, path):
        return self._spawn("paplay", path)

    def _spawn(self, name, *arguments):
        environment = os.environ | self.environment
        child = subprocess.Popen(
            [program(name), *arguments], env=environment, stderr=subprocess.DEVNULL
        )
        self._children.append(child)
        return child

    def __exit__(self, *_):
        self.unplug()
        self._folder.cleanup()
