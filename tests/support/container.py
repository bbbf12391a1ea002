"""A Debian root with PipeWire, booted with its own systemd and network. It needs root."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from support.programs import program
from support.waiting import wait_for

# The last three are what the installer adds for its options, when there is no network left.
_PACKAGES = """systemd-sysv dbus-user-session libpam-systemd sudo pipewire-pulse wireplumber
    pulseaudio ca-certificates pulseaudio-utils libasound2-plugins libvulkan1"""
_NAME = "voxgauge"
_OUTSIDE, ADDRESS = "10.213.77.1", "10.213.77.2"


class Container:
    """Until it boots, commands run in a chroot, with this computer's network."""

    def __init__(self, root):
        self.root, self._process, self._init = root, None, None

    def make(self):
        packages = ",".join(_PACKAGES.split())
        command = [program("mmdebstrap"), "--variant=important", f"--include={packages}"]
        subprocess.run([*command, "bookworm", self.root], check=True)

    def prepare(self):
        self.run("id pi || useradd -m -s /bin/bash pi")
        self.write("etc/hostname", "raspberrypi\n")
        self.write("etc/hosts", "127.0.0.1 localhost raspberrypi\n")
        self.write("etc/sudoers.d/pi", "pi ALL=(ALL) NOPASSWD: ALL\n")
        # So that it can fetch packages wherever this computer can.
        shutil.copy("/etc/resolv.conf", self.root / "etc")
        shutil.copy("/etc/ssl/certs/ca-certificates.crt", self.root / "etc/ssl/host.pem")
        self.write("etc/pip.conf", "[global]\ncert = /etc/ssl/host.pem\n")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def run(self, command, *, user="root", check=True):
        """What a shell command prints, errors included."""
        if self._init:
            enter = ["nsenter", "--all", f"--target={self._init}", "runuser", "-l", user, "-c"]
        else:
            enter = ["env", "-i", "PATH=/usr/sbin:/usr/bin", "chroot", self.root, "sh", "-c"]
        done = subprocess.run(
            [*enter, command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert not (check and done.returncode), f"{command}\n{done.stdout}"
        return done.stdout.strip()

    def boot(self):
        command = [*self._nspawn(), "--boot", "--network-veth", "--console=passive"]
        command.append("--system-call-filter=adjtimex clock_adjtime")  # To read, not to set.
        self._process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)
        self._init = wait_for(self._find_init)
        ready = "systemctl is-system-running"
        wait_for(lambda: self.run(ready, check=False) in ("running", "degraded"), 300)
        connect = "ip address add {0}/30 dev {1} && ip link set {1} up"
        subprocess.run(connect.format(_OUTSIDE, f"ve-{_NAME}"), shell=True, check=True)
        self.run(connect.format(ADDRESS, "host0"))

    def power_off(self):
        if self._process:
            self._process.terminate()
            self._process.wait()
            wait_for(lambda: not Path(f"/sys/class/net/ve-{_NAME}").exists())
        self._process = self._init = None

    def _nspawn(self):
        alone = ["--quiet", "--register=no", "--keep-unit", "--link-journal=no"]
        return [program("systemd-nspawn"), *alone, f"--machine={_NAME}", "-D", self.root]

    def _find_init(self):
        with suppress(psutil.NoSuchProcess):
            return next((c.pid for c in self._process.children() if c.name() == "systemd"), None)
