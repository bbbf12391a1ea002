"""Finding a microphone by a name that survives reboots and replugging."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.sources import MicrophoneState

_CARD_NUMBER = re.compile(r"\s*\((plug)?hw:\d+,\d+\)")
_ALSA_CARDS = Path("/proc/asound/cards")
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
        if default := next((device for device in devices if device.default), None):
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


def _listing(path: Path) -> str:
    """PortAudio leaves out a card that it cannot open, while the kernel still lists it."""
    return path.read_text(errors="replace").casefold() if path.exists() else ""
