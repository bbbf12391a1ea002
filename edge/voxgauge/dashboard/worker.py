"""Draws the history and rates uploads, in a process that lasts only while it is needed.

Years of history take 20 MB to draw, which Python would never give back, and the interpreter's lock
for a second, which scoring would have to share.
"""

import asyncio
import subprocess
import sys
from contextlib import suppress

import msgspec

from voxgauge.dashboard import jobs
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.system.malloc import release_free_memory

IDLE_S = 20.0


class Worker:
    """Use it on the server's loop."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = asyncio.Lock()
        self._retirement: asyncio.TimerHandle | None = None

    async def run(self, job: jobs.Job) -> str:
        async with self._turn:
            if self._retirement:
                self._retirement.cancel()
            # In its own session, so that Ctrl-C reaches the monitor alone. It ends with its input.
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-m", jobs.__name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
            try:
                answer = await asyncio.to_thread(_exchange, self._process, job)
            except (OSError, ValueError, msgspec.DecodeError) as error:
                self.stop()
                raise VoxgaugeError("the device could not finish that; try again") from error
            self._retirement = asyncio.get_running_loop().call_later(IDLE_S, self.stop)
        if answer.failed:
            raise (SettingsError if answer.mistake else VoxgaugeError)(answer.text)
        return answer.text

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:  # The store writes whole or not at all.
                process.kill()
            release_free_memory()


def _exchange(process: subprocess.Popen[bytes], job: jobs.Job) -> jobs.Answer:
    assert process.stdin and process.stdout
    process.stdin.write(msgspec.json.encode(job) + b"\n")
    process.stdin.flush()
    return msgspec.json.decode(process.stdout.readline(), type=jobs.Answer)
