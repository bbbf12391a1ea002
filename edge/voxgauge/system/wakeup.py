"""The one thing that the monitor's loop sleeps on."""

import os
import select


class Wakeup:
    """A pipe, since an audio callback or a signal handler must not take a lock."""

    def __init__(self) -> None:
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        # They are closed only when no thread is left that could call `set`.
        self._reader, self._writer = os.fdopen(reader, "rb", 0), os.fdopen(writer, "wb", 0)

    def set(self) -> None:
        """End the current or next wait. Never blocks."""
        self._writer.write(b"!")

    def wait(self, timeout_s: float, *, descriptor: int | None = None) -> bool:
        """Sleep until `set`, the timeout, or `descriptor` can be read; True in the last case."""
        watched = [self._reader.fileno()] + ([] if descriptor is None else [descriptor])
        ready, _, _ = select.select(watched, [], [], max(timeout_s, 0))
        # While there is data, `set` stays pending: a command then follows the audio sent before it.
        if ready == watched[:1]:
            self._reader.read(4096)
        return descriptor in ready

    def __del__(self) -> None:
        self._reader.close()
        self._writer.close()
