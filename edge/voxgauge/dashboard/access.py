"""Who may use the dashboard: by which names, from which pages, and with which password."""

import ipaddress
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from voxgauge.errors import SettingsError
from voxgauge.mqtt.address import Address

DEFAULT_ADDRESS = Address("http", "127.0.0.1", 18880)
SHORTEST_PASSWORD = 8
# No public name server answers for these, so a stranger cannot point one at the device.
_HOME_SUFFIXES = (".local", ".lan", ".home", ".home.arpa", ".internal")


@dataclass(frozen=True)
class Access:
    address: Address | None = None  # None is the default, which gives way when it is busy.
    password: str | None = field(default=None, repr=False)
    hosts: tuple[str, ...] = ()
    read_again: Callable[[], str] | None = None  # For a password that lies in a file.

    def __post_init__(self) -> None:
        exposed = self.hosts or (self.address and not self.address.loopback)
        if exposed and self.password is None:
            raise SettingsError(
                "a dashboard that other computers can reach needs a password: set"
                " dashboard_password_file or VOXGAUGE_DASHBOARD_PASSWORD"
            )
        if self.password is not None and len(self.password) < SHORTEST_PASSWORD:
            raise SettingsError(f"the dashboard's password needs {SHORTEST_PASSWORD} characters")

    def knows_host(self, name: str) -> bool:
        """Any other name may be another site's, pointed here to get past the browser's rules."""
        name = name.lower().strip("[]").removesuffix(".")
        try:
            return ipaddress.ip_address(name).is_loopback or self.password is not None
        except ValueError:
            at_home = "." not in name or name.endswith(_HOME_SUFFIXES)
            known = at_home or name in (host.lower() for host in self.hosts)
            return name == "localhost" or (known and self.password is not None)

    def current_password(self) -> str | None:
        """None while its file is missing, or holds one that is too short. Then nobody gets in."""
        if self.read_again is None:
            return self.password
        with suppress(SettingsError):
            if len(password := self.read_again().strip()) >= SHORTEST_PASSWORD:
                return password
        return None


def from_another_page(headers: Mapping[str, str], host: str) -> bool:
    """Following a link here is fine, since the page that held it learns nothing."""
    if origin := headers.get("Origin"):
        try:
            return urlsplit(origin).netloc.lower() != host.lower()
        except ValueError:
            return True
    foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return foreign and headers.get("Sec-Fetch-Dest") != "document"
