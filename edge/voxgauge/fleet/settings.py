"""The collector's settings: flags, then VOXGAUGE_* variables."""

import hashlib
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from voxgauge.errors import SettingsError
from voxgauge.fleet.topics import EVERY_DEVICE, parse_filter
from voxgauge.mqtt.address import Address, Login, tls_context
from voxgauge.settings import PREFIX, load_login, load_settings, read_password

_OWN_KEYS = ("database", "database_password_file", "topic", "client_id")


@dataclass(frozen=True, kw_only=True)
class CollectorSettings:
    broker: Address
    login: Login | None
    tls: ssl.SSLContext | None
    client_id: str
    roots: frozenset[str]
    database: Mapping[str, Any] = field(repr=False)  # libpq's parameters, with the password.


def load_collector_settings(
    flags: Mapping[str, Any], environment: Mapping[str, str]
) -> CollectorSettings:
    flags, environment = dict(flags), dict(environment)
    # That file is a monitor's. With its login the collector would take the monitor's connection.
    environment.pop(f"{PREFIX}CONFIG", None)
    variables = {key: environment.pop(PREFIX + key.upper(), "") for key in _OWN_KEYS}
    own = {key: flags.pop(key, None) or variables[key] for key in _OWN_KEYS}
    shared = load_settings(flags, environment)
    if shared.broker is None:
        raise SettingsError("name the fleet's broker, as --broker mqtts://hub.example.org")
    database = _parse_database(own["database"].strip())
    filters = own["topic"] or [EVERY_DEVICE]
    roots = frozenset(
        map(parse_filter, filters.split(",") if isinstance(filters, str) else filters)
    )
    # The same at each start, for the session, and different for a copy with another job.
    job = hashlib.sha256(repr((sorted(roots), sorted(database.items()))).encode()).hexdigest()
    if path := own["database_password_file"]:
        database["password"] = read_password("database_password", Path(path).expanduser())
    encrypted = shared.broker.encrypted
    return CollectorSettings(
        broker=shared.broker,
        login=load_login(shared, environment),
        tls=tls_context(shared.ca_file, shared.cert_file, shared.key_file) if encrypted else None,
        client_id=own["client_id"] or f"voxgaugecollect{job[:8]}",
        roots=roots,
        database=database,
    )


def _parse_database(url: str) -> dict[str, Any]:
    """No error repeats the address, or libpq's words about it, since it may hold a password."""
    malformed = SettingsError("name the database, as --database postgresql://USER@HOST:PORT/NAME")
    if not url.startswith(("postgresql://", "postgres://")):
        raise malformed
    try:
        parameters = conninfo_to_dict(url)
    except (ProgrammingError, UnicodeError):
        raise malformed from None
    # The pattern finds one whose unescaped / or @ made libpq take it for a host or a port.
    if "password" in parameters or re.search(r"://.*:.*@", url):
        raise SettingsError(
            "the database's address must not hold a password: set database_password_file or"
            " PGPASSWORD"
        )
    return parameters
