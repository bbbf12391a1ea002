"""The only module that touches PortAudio."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from voxgauge.errors import VoxgaugeError
from voxgauge.native_log import native_log_silenced
from voxgauge.sources.devices import Device, MicrophoneUnavailable

# Takes interleaved float32 frames, and whether some were lost before them.
Receiver = Callable[[memoryview, bool], None]

_DEVICE_UNAVAILABLE = -9985
_HANG_S = 15.0


class PortAudio:
    """Holds at most one input stream."""

    def __init__(self) -> None:
        try:
            import sounddevice
        except OSError as error:
            raise VoxgaugeError(
                "microphones need PortAudio: run `sudo apt install libportaudio2`"
            ) from error
        self._library = sounddevice
        self._stream: sounddevice.RawInputStream | None = None

    def devices(self) -> list[Device]:
        """The microphones that are there now. Ends the stream."""
        self.stop()
        library = self._library
        with _exit_if_hung():
            # PortAudio lists devices only when it starts, and sounddevice has no public restart.
            library._terminate()
            library._initialize()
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

    def start(self, device: Device, block_frames: int, receiver: Receiver) -> None:
        """`receiver` runs on PortAudio's thread, and must not block."""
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
