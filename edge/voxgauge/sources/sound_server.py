"""Keeps a stream on one of a sound server's sources.

PulseAudio and PipeWire move a stream when its microphone is unplugged or the default changes, and
tell PortAudio nothing.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from voxgauge.sources.devices import MicrophoneUnavailable

# Each poll takes one step, and an event takes two: its header, then its body.
_POLLS, _NO_WAIT_S = 3, 1e-7


class SourcePin:
    """Does nothing where no sound server runs, or the stream does not go through it."""

    def __init__(self) -> None:
        self._wanted = os.environ.get("PULSE_SOURCE")
        self._server: Any = None
        self._source: int | None = None
        self._news = False
        self.moved = False  # Whether the stream began on another source, and was brought back.

    @contextmanager
    def opening(self) -> Iterator[None]:
        """Open the stream inside. The first one decides the source, unless PULSE_SOURCE does."""
        self.moved = False
        if (server := _connect()) is None:
            yield
            return
        from pulsectl import PulseError

        self._server = server
        try:
            wanted = self._wanted and server.get_source_by_name(self._wanted)
            server.event_callback_set(self._note)
            server.event_mask_set("source_output")
            yield
            for stream in self._streams():
                source = wanted or server.source_info(stream.source)
                if stream.source != source.index:
                    server.source_output_move(stream.index, source.index)
                    self.moved = True
                # What the loudspeakers play stands in only until a microphone is plugged in.
                if wanted or not source.name.endswith(".monitor"):
                    self._wanted, self._source = source.name, source.index
        except PulseError as error:
            message = f"the sound server has no source {self._wanted!r}"
            raise MicrophoneUnavailable("missing", message) from error

    def has_news(self) -> bool:
        """Cheap enough for every block. If so, ask `holds`."""
        if self._source is not None:
            for _ in range(_POLLS):
                self._server.event_listen(_NO_WAIT_S, raise_on_disconnect=False)
        return self._source is not None and self._news

    def holds(self) -> bool:
        from pulsectl import PulseError

        self._news = False
        with suppress(PulseError):
            return {stream.source for stream in self._streams()} == {self._source}
        return False

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._server = self._source = None

    def _note(self, _event: object) -> None:
        self._news = True

    def _streams(self) -> list[Any]:
        process = str(os.getpid())
        streams = self._server.source_output_list()
        return [each for each in streams if each.proplist.get("application.process.id") == process]


def _connect() -> Any:
    try:
        import pulsectl
    except (ImportError, OSError):  # It is only for Linux, and needs libpulse.
        return None
    server = pulsectl.Pulse("voxgauge", connect=False)
    try:
        server.connect(autospawn=False)
    except pulsectl.PulseError:
        server.close()
        return None
    return server
