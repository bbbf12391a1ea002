"""Plays a file into a rig, and returns when it has ended."""

import os
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path

import soundfile

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.system.native_log import native_log_silenced

Player = Callable[[Path], None]


def command_player(command: str) -> Player:
    """The file's path is added as the command's last argument."""
    try:
        words = [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")]
    except ValueError as error:
        raise SettingsError(f"player: {error}") from error

    def play(file: Path) -> None:
        try:
            status = subprocess.call([*words, file.absolute()], stdin=subprocess.DEVNULL)
        except OSError as error:
            raise VoxgaugeError(f"the player {command!r}: {error.strerror}") from error
        if status:
            raise VoxgaugeError(f"the player {command!r} failed with status {status} on {file}")

    return play


def device_player(name: str | None) -> Player:
    """Through the sound device whose name holds `name`, or the default one."""
    try:
        with native_log_silenced():
            import sounddevice
    except OSError as error:
        raise VoxgaugeError("install PortAudio (libportaudio2), or give --player") from error
    try:
        channels = min(sounddevice.query_devices(name, "output")["max_output_channels"], 2)
    except (ValueError, sounddevice.PortAudioError) as error:
        known = [
            each["name"] for each in sounddevice.query_devices() if each["max_output_channels"]
        ]
        raise SettingsError(
            f"choose one output with --output-device, of: {', '.join(known) or 'none found'}"
        ) from error

    def play(file: Path) -> None:
        with file.open("rb") as source:
            samples, rate = soundfile.read(source, dtype="float32", always_2d=True)
        if samples.shape[1] == 1:
            samples = samples.repeat(channels, axis=1)
        try:
            sounddevice.play(samples, rate, device=name, blocking=True)
        except sounddevice.PortAudioError as error:
            raise VoxgaugeError(f"{file} cannot be played: {error.args[0]}") from error

    return play
