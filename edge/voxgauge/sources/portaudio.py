"""The only module that touches PortAudio."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from voxgauge.errors import VoxgaugeError
from voxgauge.sources.devices import Device, MicrophoneUnavailable
from voxgauge.system.native_log import native_log_silenced

# Takes interleaved float32 frames, and whether some were lost before them.
Receiver = Callable[[memoryview, bool], None]

_DEVICE_UNAVAILABLE = -9985
_HANG_S = 15.0


class PortAudio:
    """Holds at most one input stream."""

    def __init__(self) -> None:
        self._library: Any = None
        self._stream: Any = None
        with suppress(MicrophoneUnavailable):
            self._restart()

    def devices(self) -> list[Device]:
        """The microphones that are there now. Ends the stream."""
        self.stop()
        self._restart()
        library = self._library
        return [
            Device(
                index=info["index"],
                full_name=info["name"],
                sample_rate=round(info["default_samplerate"]),
                channels=info["max_input_channels"],
                default=info["index"] == library.default.device[0],
            )
            for info in library.query_devices()
            if info["max_input_channels"]
        ]

    def start(
        self, device: Device, block_frames: int, receiver: Receiver, ended: Callable[[], None]
    ) -> None:
        """`receiver` and `ended` run on PortAudio's thread, and must not block."""
        try:
            with _exit_if_hung():
                self._stream = self._library.RawInputStream(
                    device=device.index,
                    samplerate=device.sample_rate,
                    channels=device.channels,
                    dtype="float32",
                    blocksize=block_frames,
                    # Room for a late callback. It does not delay a punctual one.
                    latency=4 * block_frames / device.sample_rate,
                    callback=lambda data, _frames, _time, status: receiver(
                        memoryview(data), status.input_overflow
                    ),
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

    def stop(self) -> None:
        if self._stream is not None:
            with _exit_if_hung():
                self._stream.close()
            self._stream = None

    def _restart(self) -> None:
        """PortAudio lists devices only when it starts, and sounddevice has no public restart."""
        try:
            with _exit_if_hung():
                if self._library is None:
                    self._library = import_module("sounddevice")  # Which starts it.
                else:
                    if self._library._initialized:
                        self._library._terminate()
                    self._library._initialize()
        except OSError as error:
            raise VoxgaugeError(
                "microphones need PortAudio: run `sudo apt install libportaudio2`"
            ) from error
        except Exception as error:
            # A failed import leaves no class to name. Some builds fail until a sound server runs.
            if type(error).__name__ != "PortAudioError":
                raise
            raise MicrophoneUnavailable("missing", str(error)) from error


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
