"""The monitor's settings: flags, then VOXGAUGE_* variables, then a YAML file, then defaults."""

import difflib
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import msgspec
import yaml
from msgspec import Meta, Struct

from voxgauge.dashboard.access import DEFAULT_ADDRESS, Access
from voxgauge.errors import SettingsError
from voxgauge.hearing import HearingLoss, Target, check_full_scale, parse_target
from voxgauge.hearing.channels import Ears, parse_ears
from voxgauge.messages import LONGEST_SESSION_S
from voxgauge.models.backend import BackendKind
from voxgauge.models.bundle import DEFAULT_MODEL, shipped_models
from voxgauge.mqtt.address import DEVICE_ID, Address, Login
from voxgauge.resample import HIGHEST_RATE, LOWEST_RATE, MOST_CHANNELS
from voxgauge.system.state_folder import default_state_folder
from voxgauge.system.time_zone import named_zone

PREFIX = "VOXGAUGE_"
_LARGEST_FILE_BYTES = 1 << 20
_Channels = Annotated[int, Meta(ge=1, le=MOST_CHANNELS)]


class Settings(Struct, frozen=True, kw_only=True):
    device: str | None = None  # A microphone's name, or part of it.
    input: Path | None = None  # A recording instead, or `-` for PCM on standard input.
    rate: Annotated[int, Meta(ge=LOWEST_RATE, le=HIGHEST_RATE)] | None = None
    channels: _Channels | None = None
    channel: _Channels | None = None  # Counted from 1. By default the loudest is scored.
    fast: bool = False
    recorded_at: datetime | None = None
    # Each name has its own baseline. By default the device's, or `file` or `pipe`.
    microphone_name: Annotated[str, Meta(max_length=200)] | None = None
    model: Annotated[tuple[str, ...], Meta(min_length=1)] = (DEFAULT_MODEL,)
    ears: Ears | None = None  # The left and right channels, for a hearing model.
    hearing_loss: HearingLoss | None = None  # Unless a trial's `start` gives its own.
    full_scale_db_spl: float | None = None  # A rig's sound level at 0 dBFS.
    target: Target | None = None  # Whom a hearing model scores when it hears two talkers.
    reference_dir: Path | None = None  # The clean sentences that a trial's `start` may name.
    backend: BackendKind = "cpu"
    delegate: Path | None = None  # The library of a LiteRT delegate.
    id: str | None = None  # By default a random one, kept in the state folder.
    state_dir: Path | None = None
    # Past it, the oldest minutes live on only in daily totals.
    store_limit_mb: Annotated[int, Meta(ge=1)] = 1000
    session_limit_s: Annotated[float, Meta(gt=0, le=LONGEST_SESSION_S)] = 3600.0
    session_silence_s: Annotated[float, Meta(ge=5, le=LONGEST_SESSION_S)] = 300.0
    time_zone: ZoneInfo | None = None  # Where days begin. By default the history keeps its own.
    plan: Path | None = None  # A YAML file of the exercises to practise.
    home_assistant: bool = False  # Announce the device through MQTT discovery.
    broker: Address | None = None  # Without one, the embedded broker runs.
    listen: Address = Address("mqtt", "127.0.0.1", 18830)  # Of the embedded broker.
    username: str | None = None
    password_file: Path | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    dashboard: bool = True
    dashboard_listen: Address | None = None
    dashboard_password_file: Path | None = None
    dashboard_hosts: tuple[str, ...] = ()  # Names that it answers to, besides the home network's.
    verbose: bool = False

    def __post_init__(self) -> None:
        check_full_scale(self.full_scale_db_spl)
        tls_files = self.ca_file or self.cert_file or self.key_file
        conflicts = {
            f"id {self.id!r} becomes part of a topic: use up to 64 letters, digits, _ . and -": (
                self.id is not None and not DEVICE_ID.fullmatch(self.id)
            ),
            "give device or input, not both": self.device and self.input,
            "give channel or ears, not both": self.channel and self.ears,
            "fast and recorded_at need an input": not self.input
            and (self.fast or self.recorded_at),
            "piped PCM needs its sample rate, such as --rate 16000": self.piped and not self.rate,
            "rate and channels are for a microphone or piped PCM; a file states its own": (
                self.input and not self.piped and (self.rate or self.channels)
            ),
            "ca_file, cert_file and key_file need an mqtts:// or wss:// broker": (
                tls_files and not (self.broker and self.broker.encrypted)
            ),
            "key_file needs a cert_file": self.key_file and not self.cert_file,
            "listen takes HOST:PORT; the embedded broker has no TLS or WebSockets": (
                self.listen.scheme != "mqtt"
            ),
        }
        for message, conflict in conflicts.items():
            if conflict:
                raise SettingsError(message)

    @property
    def piped(self) -> bool:
        return self.input == Path("-")

    @property
    def state_folder(self) -> Path:
        return self.state_dir or default_state_folder()

    @property
    def recorded_day_only(self) -> bool:
        """A date alone means midnight, which says nothing about the time of day."""
        began = self.recorded_at
        return began is not None and began.time() == datetime.min.time()


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Settings)}
_PARSERS: dict[str, Callable[[object], object]] = {
    "ears": parse_ears,
    "hearing_loss": HearingLoss.parse,
    "target": parse_target,
}
_NOT_SETTINGS = (f"{PREFIX}CONFIG", f"{PREFIX}PASSWORD", f"{PREFIX}DASHBOARD_PASSWORD")


def load_settings(
    flags: Mapping[str, Any], environment: Mapping[str, str], config: Path | None = None
) -> Settings:
    """A flag that is None or empty was not given."""
    if config is None and environment.get(f"{PREFIX}CONFIG"):
        config = Path(environment[f"{PREFIX}CONFIG"])
    values = dict(_from_yaml(config.expanduser())) if config else {}
    for name in ("password", "dashboard_password"):
        if environment.get(PREFIX + name.upper()):
            values.pop(f"{name}_file", None)
    for layer in (dict(_from_environment(environment)), dict(_from_flags(flags))):
        # A source chosen here replaces a weaker layer's other source, along with its format.
        for chosen, other in (("input", "device"), ("device", "input")):
            if chosen in layer and other in values:
                values = {key: values[key] for key in values.keys() - {other, "rate", "channels"}}
        values |= layer
    if time := values.get("recorded_at"):
        values["recorded_at"] = _recorded_at(time, values)
    return Settings(**values)


def load_login(settings: Settings, environment: Mapping[str, str]) -> Login | None:
    """Kept apart from the settings, so that printing those can never show a password."""
    password = _password("password", settings.password_file, environment)
    if password is not None and not settings.username:
        raise SettingsError("a password needs a username")
    return Login(settings.username, password) if settings.username else None


def load_access(settings: Settings, environment: Mapping[str, str]) -> Access:
    name, file = "dashboard_password", settings.dashboard_password_file
    password = _password(name, file, environment)
    return Access(
        settings.dashboard_listen,
        password and password.strip(),  # The form drops the spaces that a phone's keyboard adds.
        settings.dashboard_hosts,
        partial(read_password, name, file) if file and file.is_file() else None,  # Not a pipe.
    )


def _password(name: str, file: Path | None, environment: Mapping[str, str]) -> str | None:
    if file is None:
        return environment.get(PREFIX + name.upper()) or None
    return read_password(name, file)


def read_password(name: str, file: Path) -> str:
    try:
        return file.read_text("utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "not UTF-8 text")
        raise SettingsError(f"{name}_file {file}: {cause}") from error


def _from_flags(flags: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in flags.items():
        if value is not None and value != ():
            yield key, _convert(key, value, f"--{key.replace('_', '-')}")


def _from_environment(environment: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    for name, text in environment.items():
        if name.startswith(PREFIX) and name not in _NOT_SETTINGS and text:
            key = name.removeprefix(PREFIX).lower()
            if key not in _TYPES:
                names = [*(PREFIX + known.upper() for known in _TYPES), *_NOT_SETTINGS]
                nearest = difflib.get_close_matches(name, names, 1, 0)[0]
                raise SettingsError(f"unknown variable {name}; did you mean {nearest}?")
            yield key, _convert(key, text, name)


def _from_yaml(path: Path) -> Iterator[tuple[str, Any]]:
    """Reads nodes, for their line numbers and so that `id: 007` or `id: no` stays as written."""
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE_BYTES + 1)
        if len(content) > _LARGEST_FILE_BYTES:
            raise SettingsError(f"{path}: is over 1 MB, so it is not a settings file")
        # Text copied from a web page has spaces that look right and are not.
        root = yaml.compose(content.replace("\N{NO-BREAK SPACE}".encode(), b" "), yaml.SafeLoader)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise SettingsError(f"{where}: not YAML: {cause}") from error
    except RecursionError as error:
        raise SettingsError(f"{path}: is nested far deeper than any setting") from error
    if root is None:
        return
    if not isinstance(root, yaml.MappingNode):
        raise SettingsError(f"{path}: expected lines of `name: value`")
    seen = set()
    for key_node, node in root.value:
        key = str(key_node.value).replace("-", "_")
        where = f"{path}, line {key_node.start_mark.line + 1}"
        if key not in _TYPES:
            nearest = difflib.get_close_matches(key.lower(), _TYPES, 1, 0)[0]
            raise SettingsError(f"{where}: unknown setting {key!r}; did you mean {nearest!r}?")
        if key in seen:
            raise SettingsError(f"{where}: {key} is set twice")
        seen.add(key)
        if not node.tag.endswith(":null"):
            value = _convert(key, _as_written(node), f"{where}: {key}")
            if key == "model":
                value = tuple(_beside(path, name) for name in value)
            relative = isinstance(value, Path) and value != Path("-")
            yield key, path.parent / value if relative else value


def _beside(config: Path, model: str) -> str:
    folder = config.parent / Path(model).expanduser()
    return str(folder) if model.lower() not in shipped_models() and folder.is_dir() else model


def _as_written(node: yaml.Node, depth: int = 2) -> Any:
    """Nothing nests deeper than an audiogram for each ear."""
    if isinstance(node, yaml.ScalarNode) or not depth:
        return node.value if isinstance(node.value, str) else ["?"]
    if isinstance(node, yaml.SequenceNode):
        return [_as_written(item, depth - 1) for item in node.value]
    return {str(_as_written(key, 0)): _as_written(item, depth - 1) for key, item in node.value}


def _convert(key: str, value: Any, where: str) -> Any:
    kind = _TYPES[key]
    try:
        if key in _PARSERS:
            return _PARSERS[key](value)
        if isinstance(value, Path):
            return value
        if isinstance(value, str):
            if not value.strip():
                raise ValueError("it is empty")
            if key == "dashboard_listen":
                return _web_address(value.strip())
            if kind in (Address, Address | None):
                return Address.parse(value.strip())
            if kind == Path | None:
                return Path(value).expanduser()
            if kind == datetime | None:
                return value  # Read once every layer has had its say about the zone.
            if kind == ZoneInfo | None:
                return named_zone(value.strip())
            if key == "backend":
                value = value.strip().lower()
            if kind is bool:
                value = yaml.SafeLoader.bool_values.get(value.lower(), value)
            if key in ("model", "dashboard_hosts"):
                value = [name.strip() for name in value.split(",")]
        return msgspec.convert(value, kind, strict=False)
    except (ValueError, RuntimeError, msgspec.ValidationError, SettingsError) as error:
        raise SettingsError(f"{where}: {str(error).replace(' | null', '')}") from error


def _web_address(text: str) -> Address:
    """A port alone is on loopback, and a host alone has the default port."""
    if text.isdecimal():
        text = f"{DEFAULT_ADDRESS.host}:{text}"
    parts = urlsplit(text if "://" in text else f"http://{text}")
    if parts.scheme != "http" or not parts.hostname or parts.port == 0 or "@" in text:
        raise ValueError("it takes HOST:PORT, such as 0.0.0.0:18880, and has no TLS")
    host = parts.hostname.encode("idna").decode()
    return Address("http", host, parts.port or DEFAULT_ADDRESS.port)


def _recorded_at(text: str, values: Mapping[str, Any]) -> datetime:
    """A time without an offset is in the user's zone, which any layer may set."""
    from voxgauge.recordings.dates import parse_time
    from voxgauge.store import history_zone

    zone = values.get("time_zone") or history_zone(
        values.get("state_dir") or default_state_folder()
    )
    try:
        return parse_time(text, zone)
    except SettingsError as error:
        raise SettingsError(f"recorded_at: {error}") from error
