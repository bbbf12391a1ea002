"""Broker addresses and the credentials that go with them."""

import ipaddress
import re
import ssl
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from voxgauge.errors import SettingsError
from voxgauge.system.text import NAME_PATTERN

DEVICE_ID = re.compile(NAME_PATTERN)
_FROM_ANYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}


@dataclass(frozen=True)
class Login:
    username: str
    password: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    path: str = ""

    @classmethod
    def parse(cls, url: str) -> "Address":
        """`mqtt://`, `mqtts://`, `ws://` or `wss://`; a bare `HOST:PORT` means `mqtt://`."""
        if "@" in url:
            raise SettingsError(
                "the broker's address must not hold a login: set username, and password_file or"
                " VOXGAUGE_PASSWORD"
            )
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            if parts.scheme not in _DEFAULT_PORTS:
                raise ValueError("it must start with mqtt://, mqtts://, ws:// or wss://")
            if not parts.hostname or parts.port == 0:
                raise ValueError("it needs a host, and a port from 1 to 65535")
            host = parts.hostname.encode("idna").decode()
            return cls(parts.scheme, host, parts.port or _DEFAULT_PORTS[parts.scheme], parts.path)
        except ValueError as error:
            raise SettingsError(f"{url!r} is not a broker address: {error}") from error

    @property
    def encrypted(self) -> bool:
        return self.scheme in ("mqtts", "wss")

    @property
    def websocket(self) -> bool:
        return self.scheme in ("ws", "wss")

    @property
    def loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def unspecified(self) -> bool:
        """Whether it stands for every address of this computer."""
        return self.host in _FROM_ANYWHERE

    def from_here(self) -> "Address":
        """Where a client on this computer finds a server that listens on it."""
        return replace(self, host=_FROM_ANYWHERE.get(self.host, self.host))

    @property
    def host_and_port(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host_and_port}{self.path}"


def tls_context(
    ca_file: Path | None, cert_file: Path | None, key_file: Path | None
) -> ssl.SSLContext:
    """Always verifies the server, against `ca_file` or else the system's authorities."""
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise SettingsError(f"ca_file {ca_file}: {error.strerror}") from error
    # From Python 3.13 it would also refuse an authority that states no key usage, as those made
    # by Mosquitto's manual do. The chain, the dates and the name are verified all the same.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if cert_file is not None:
        try:
            # An empty passphrase makes a locked key an error instead of a prompt.
            context.load_cert_chain(cert_file, key_file, password="")
        except OSError as error:
            raise SettingsError(
                f"cert_file {cert_file} with key_file {key_file}: {error.strerror}"
            ) from error
    return context
