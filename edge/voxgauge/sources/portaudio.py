"""The only module that touches PortAudio."""

import math
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from typing import Any

from voxgauge.errors import VoxgaugeError
from voxgauge.sources.alsa_plugins import hide_ffmpeg_plugins
from voxgauge.sources.devices import Device, MicrophoneUnavailable, device_in_use
from voxgauge.sources.sound_server import SourcePin
from voxgauge.system.native_log import native_log_silenced

# Takes interleaved float32 frames, and whether some were lost before them.
Receiver = Callable[[memoryview, bool], None]

_DEVICE_UNAVAILABLE = -9985
_HANG_S = 15.0
# Room for a late callback. With more, PortAudio would have ALSA hand blocks over two at a time.
_SPARE_BLOCKS = 3
NEEDS_SOUND_SERVER = "this build of PortAudio starts only while PulseAudio or PipeWire runs"


class PortAudio:
    """Holds at most one input stream."""

    def __init__(self) -> None:
        self._library: Any = None
        self._stream: Any = None
        self._devices: list[Device] = []
        self._pin = SourcePin()
        with suppress(MicrophoneUnavailable):
            self._restart()

    def devices(self) -> list[Device]:
        """The microphones that are there now. Ends the stream."""
        self.stop()
        self._restart()
        library = self._library
        # Windows lists every microphone four times, under names cut to different lengths.
        windows = sys.platform == "win32"
        systems = [library.default.hostapi] if windows else range(len(library.query_hostapis()))
        self._devices = [
            Device(
                index=info["index"],
                full_name=info["name"],
                sample_rate=round(info["default_samplerate"]),
                channels=info["max_input_channels"],
                default=info["index"] == library.default.device[0],
            )
            for info in library.query_devices()
            if info["max_input_channels"] and info["hostapi"] in systems
        ]
        return self._devices

    def start(
        self, device: Device, block_frames: int, receiver: Receiver, ended: Callable[[], None]
    ) -> None:
        """`receiver` and `ended` run on PortAudio's thread, and must not block."""
        unsure_blocks = math.inf

        def receive(data: Any, _frames: int, _time: Any, status: Any) -> None:
            nonlocal unsure_blocks
            if unsure_blocks:
                unsure_blocks -= 1
            else:
                receiver(memoryview(data), status.input_overflow)

        try:
            with _exit_if_hung(), nullcontext() if device.card else self._pin.opening():
                self._stream = self._library.RawInputStream(
                    device=device.index,
                    samplerate=device.sample_rate,
                    channels=device.channels,
                    dtype="float32",
                    blocksize=block_frames,
                    latency=_SPARE_BLOCKS * block_frames / device.sample_rate,
                    callback=receive,
                    finished_callback=ended,
                )
                self._stream.start()
        except self._library.PortAudioError as error:
            if _DEVICE_UNAVAILABLE in error.args:
                message = f"{device.name!r} is held by another program"
                raise MicrophoneUnavailable("busy", message) from error
            raise MicrophoneUnavailable(
                "stalled",
                f"{device.name!r} does not open with {device.channels} channels"
                f" at {device.sample_rate} Hz ({error.args[0]})",
            ) from error
        # The first blocks of a stream that had to be moved may hold another microphone's audio.
        unsure_blocks = 2 if self._pin.moved else 0

    def card(self) -> Device | None:
        """The sound card behind the stream, unless a sound server is in between."""
        return device_in_use(self._devices)

    def strayed(self) -> bool:
        """Whether a sound server has moved the stream to another microphone."""
        if not self._pin.has_news():
            return False
        with _exit_if_hung():
            return not self._pin.holds()

    def stop(self) -> None:
        self._pin.close()
        if self._stream is not None:
            with _exit_if_hung():
                self._stream.close()
            self._stream = None

    def _restart(self) -> None:
        """PortAudio lists devices only when it starts, and sounddevice has no public restart."""
        try:
            with _exit_if_hung():
                if self._library and self._library._initialized:
                    self._library._terminate()
                hide_ffmpeg_plugins()
                if self._library is None:
                    self._library = import_module("sounddevice")  # Which starts it.
                else:
                    self._library._initialize()
        except OSError as error:
            raise VoxgaugeError(
                "microphones need PortAudio: run `sudo apt install libportaudio2`"
            ) from error
        except Exception as error:
            # A failed import leaves no class to name.
            if type(error).__name__ != "PortAudioError":
                raise
            cause = NEEDS_SOUND_SERVER if "PulseAudio" in str(error) else str(error)
            raise MicrophoneUnavailable("missing", cause) from error


@contextmanager
def _exit_if_hung() -> Iterator[None]:
    """A call stuck in a driver cannot be cancelled; exiting lets the service manager restart us."""

    def give_up() -> None:
        os.write(stderr, f"voxgauge: the audio driver hung for {_HANG_S:g} s\n".encode())
        os._exit(1)

    with native_log_silenced() as stderr:
        timer = threading.Timer(_HANG_S, give_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
