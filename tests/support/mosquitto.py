import getpass
import subprocess

from support.programs import accepts, free_port, program
from support.waiting import wait_for


class Mosquitto:
    """`port` is plain and open to all. Each item of `listeners` configures one more port."""

    def __init__(self, folder, listeners=(), *, settings=()):
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.extra_ports = [free_port() for _ in listeners]
        lines = [f"user {getpass.getuser()}", "per_listener_settings true", "set_tcp_nodelay true"]
        lines += settings
        configured = zip(
            [self.port, *self.extra_ports], ["allow_anonymous true", *listeners], strict=True
        )
        for port, settings in configured:
            lines += [f"listener {port} 127.0.0.1", "socket_domain ipv4", settings]
        self._config = folder / "mosquitto.conf"
        self._config.write_text("\n".join(lines) + "\n")

    def start(self):
        command = [program("mosquitto"), "-c", self._config]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: accepts(self.port))

    def stop(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
