"""Finding a microphone by a name that survives reboots and replugging."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.sources import MicrophoneState

_CARD_NUMBER = re.compile(r"\s*\((?:plug)?hw:(\d+),(\d+)\)")
_CAPTURE_FILE = re.compile(r"/dev/snd/pcmC(\d+)D(\d+)c")
# A Jetson's audio engine lists some twenty inputs, and no microphone is behind any of them.
_INTERNAL = re.compile(r"\bAPE\b|-ape\b|^tegra-?snd|^Loopback:")
_SOUND_SERVERS = {"pulse", "pipewire"}
# ALSA's names for whichever card is the first.
FIRST_CARD_NAMES = ("default", "sysdefault")
_ALSA_CARDS = Path("/proc/asound/cards")
_OPEN_FILES = Path("/proc/self/fd")
_HELD = "is held by another program, or this user is not in group audio"


class Device(Struct, frozen=True, kw_only=True):
    index: int
    full_name: str
    sample_rate: int
    channels: int
    default: bool = False

    @property
    def name(self) -> str:
        """Without ALSA's card number, which changes between boots."""
        return _CARD_NUMBER.sub("", self.full_name)

    @property
    def card(self) -> tuple[str, ...] | None:
        """ALSA's card and device numbers, unless it is a sound server or another alias."""
        return found.groups() if (found := _CARD_NUMBER.search(self.full_name)) else None


class MicrophoneUnavailable(VoxgaugeError):
    """A fault that may pass, so it is worth trying again."""

    def __init__(self, state: MicrophoneState, message: str) -> None:
        super().__init__(message)
        self.state = state


def find_device(
    wanted: str | None,
    devices: Sequence[Device],
    *,
    whole_name: bool = False,
    alsa_cards: Path = _ALSA_CARDS,
) -> Device:
    """The device with this name or this part of a name, or the system's default."""
    listed = ", ".join(repr(device.full_name) for device in devices) or "none"
    if wanted is None:
        if default := _default(devices):
            return default
        if not devices and "capture" in _listing(alsa_cards.with_name("pcm")):
            raise MicrophoneUnavailable("busy", f"the sound card {_HELD}")
        raise MicrophoneUnavailable("missing", f"there is no default microphone (found: {listed})")
    part = _CARD_NUMBER.sub("", wanted).casefold()
    matches = (
        [device for device in devices if device.full_name == wanted]
        or [device for device in devices if device.name.casefold() == part]
        or [device for device in devices if part in device.name.casefold() and not whole_name]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = ", ".join(repr(device.full_name) for device in matches)
        raise SettingsError(f"device {wanted!r} fits several microphones: {names}")
    if part.split(":")[0] in _listing(alsa_cards):
        raise MicrophoneUnavailable("busy", f"{wanted!r} {_HELD}")
    raise MicrophoneUnavailable("missing", f"no microphone fits {wanted!r} (found: {listed})")


def device_in_use(devices: Sequence[Device], *, files: Path = _OPEN_FILES) -> Device | None:
    """The card that this process records from, by whatever alias it was opened."""
    for descriptor in files.glob("*"):
        with suppress(OSError):  # It may have just been closed.
            if found := _CAPTURE_FILE.fullmatch(str(descriptor.readlink())):
                return next((each for each in devices if each.card == found.groups()), None)
    return None


def _default(devices: Sequence[Device]) -> Device | None:
    default = next((device for device in devices if device.default), None)
    internal = [device for device in devices if _INTERNAL.search(device.name)]
    if not internal or (default and default.card and default not in internal):
        return default
    # Where there are internal inputs, the system's default is usually one of them.
    cards = [device for device in devices if device.card and device not in internal]
    served = default and not default.card and _SOUND_SERVERS & {each.name for each in devices}
    return next(iter(cards), default if served else None)


def _listing(path: Path) -> str:
    """PortAudio leaves out a card that it cannot open, while the kernel still lists it."""
    return path.read_text(errors="replace").casefold() if path.exists() else ""
