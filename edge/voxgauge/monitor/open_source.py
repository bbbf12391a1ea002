"""Opens the source of audio that the settings name."""

import hashlib
import sys
from contextlib import ExitStack, closing

from voxgauge.errors import AudioError, SettingsError
from voxgauge.settings import Settings
from voxgauge.sources import Source
from voxgauge.sources.decoding import open_recording
from voxgauge.sources.file import FileSource
from voxgauge.sources.microphone import Microphone
from voxgauge.sources.pipe import PipeSource
from voxgauge.sources.portaudio import PortAudio
from voxgauge.system.wakeup import Wakeup


def open_source(settings: Settings, wakeup: Wakeup, stack: ExitStack) -> Source:
    if settings.input is None:
        microphone = Microphone(
            PortAudio(),
            wakeup,
            device=settings.device,
            sample_rate=settings.rate,
            channels=settings.channels,
            channel=max(settings.ears) if settings.ears else settings.channel,
        )
        return stack.enter_context(closing(microphone))
    if settings.piped and settings.rate:
        if sys.stdin.isatty():
            raise SettingsError("--input - reads PCM from a pipe, but standard input is a terminal")
        return PipeSource(
            sys.stdin.fileno(),
            wakeup,
            sample_rate=settings.rate,
            channels=settings.channels or 1,
            recorded_at=settings.recorded_at,
            day_only=settings.recorded_day_only,
        )
    recording = stack.enter_context(open_recording(settings.input))
    if not settings.input.is_file():
        raise AudioError("not a regular file; pipe PCM to --input - instead")
    with settings.input.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return FileSource(
        recording, wakeup, digest=digest, fast=settings.fast, recorded_at=settings.recorded_at
    )
