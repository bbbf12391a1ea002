import os

import pytest

from voxgauge.system.incoming import Incoming
from voxgauge.system.wakeup import Wakeup


def test_setting_it_never_blocks_or_fails():
    wakeup = Wakeup()
    for _ in range(5000):
        wakeup.set()
    assert not wakeup.wait(1e9)


@pytest.mark.parametrize("relayed", [False, True])
def test_a_pipe_is_watched_to_its_end(relayed):
    reader, writer = os.pipe()
    wakeup, incoming = Wakeup(), Incoming(reader, relayed=relayed)
    assert not wakeup.wait(0, descriptor=incoming.fileno())
    os.write(writer, b"\r\n\x1a\0")
    os.close(writer)
    for expected in (b"\r\n\x1a\0", b""):
        assert wakeup.wait(30, descriptor=incoming.fileno())
        assert incoming.read(100) == expected
    os.close(reader)
