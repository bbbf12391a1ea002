"""Opens the microphone as the monitor would, and explains why it cannot be had."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import BufferingHandler
from pathlib import Path

from msgspec.structs import replace

from voxgauge.doctor.finding import Finding
from voxgauge.doctor.sound import SpeechSample
from voxgauge.errors import BundleError, VoxgaugeError
from voxgauge.monitor.open_source import open_source
from voxgauge.scoring.voice_sample import collect
from voxgauge.settings import Settings
from voxgauge.sources import MicrophoneState
from voxgauge.sources.portaudio import NEEDS_SOUND_SERVER, PortAudio
from voxgauge.system.wakeup import Wakeup

_FIXES: dict[MicrophoneState, str] = {
    "missing": "Plug it in, and set device to part of a name from `voxgauge devices`.",
    "busy": "Close that program, or share the microphone: deploy/install.sh --pipewire USER.",
    "silent": "Turn off its mute switch, and turn capture on (alsamixer, F6, F4, the space bar).",
    "stalled": "Plug it in again, try another port or power supply, and unset rate and channels.",
}
_PIPEWIRE_FIX = "Plug it in. For another microphone: sudo deploy/install.sh --pipewire USER."
_SOUND_SERVER_FIX = (
    "Run `sudo apt install pipewire-pulse wireplumber` and log in again;"
    " for the service, then run `sudo deploy/install.sh --pipewire USER`."
)


def portaudio_fault() -> str | None:
    """Why PortAudio does not start, which a running monitor reports only as `missing`."""
    try:
        PortAudio().devices()
    except VoxgaugeError as error:
        return str(error)
    return None


def try_microphone(
    settings: Settings, sample: SpeechSample, *, patience_s: float, prompt: Callable[[], None]
) -> Finding:
    try:
        with _complaints() as complaints, ExitStack() as stack:
            source = open_source(replace(settings, fast=bool(settings.input)), Wakeup(), stack)
            if source.live:
                source.read(0)  # Opens it.
                if not complaints:
                    prompt()
            if not complaints:
                for _ in collect(sample, source, channel=settings.channel, patience_s=patience_s):
                    if complaints:
                        break
    except BundleError:
        return Finding("microphone", "skipped", "listening needs the default model")
    except VoxgaugeError as error:
        fix = "Correct that; `voxgauge devices` lists the microphones."
        return Finding("microphone", "failed", str(error), fix)
    if complaints:
        detail = complaints[0].getMessage().partition(": ")[2].partition("; trying again")[0]
        return judge_microphone(source.health().microphone, detail)
    if sample.only_zeros:
        return judge_microphone("silent", f"{source.name!r} sends only zeros")
    return judge_microphone("listening", f"{source.name!r} works")


def judge_microphone(
    state: MicrophoneState, detail: str, *, muted: bool = False, system: Path = Path("/")
) -> Finding:
    if state not in _FIXES:
        if muted:
            return Finding("microphone", "warning", "muted", "Unmute it on the dashboard.")
        return Finding("microphone", "ok", detail)
    fix = _FIXES[state]
    if NEEDS_SOUND_SERVER in detail:
        fix = _SOUND_SERVER_FIX
    elif "PULSE_SOURCE" in os.environ:  # The sound server's hold on the card is then no fault.
        fix = fix if state == "silent" else _PIPEWIRE_FIX
    elif state in ("busy", "missing"):
        inputs = list(system.glob("dev/snd/pcmC*c"))
        if inputs and not any(os.access(each, os.R_OK | os.W_OK) for each in inputs):
            detail = "this user may not open the sound cards"
            fix = "Run `sudo usermod -aG audio USER`, and log in again."
        elif state == "busy" and (names := _recording_programs(system)):
            detail += f"; recording now: {', '.join(names)}"
    return Finding("microphone", "failed", detail, fix)


def _recording_programs(system: Path) -> list[str]:
    names = set()
    for status in system.glob("proc/asound/card[0-9]*/pcm*c/sub*/status"):
        with suppress(OSError):  # It may have just ended.
            if owner := re.search(r"owner_pid\s*: (\d+)", status.read_text()):
                # The owner is a thread, whose own name may say nothing.
                command = (system / "proc" / owner[1] / "cmdline").read_text(errors="replace")
                names.add(Path(command.partition("\0")[0]).name)
    return sorted(names)


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """The microphone gives the cause of a fault only to its log."""
    logger, handler = logging.getLogger("voxgauge.sources"), BufferingHandler(1000)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
