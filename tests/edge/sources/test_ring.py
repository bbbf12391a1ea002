import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.sources.ring import Ring


def numbered(first, count):
    frames = np.repeat(np.arange(first, first + count, dtype=np.float32), 2)
    return memoryview(frames.tobytes())


@given(st.lists(st.tuples(st.integers(1, 50), st.sampled_from([0, 0, 0, 7]), st.booleans())))
def test_each_frame_is_read_in_its_place_or_counted_as_lost(steps):
    ring = Ring(50, 2)
    written = position = 0

    def read():
        nonlocal position
        lost, frames = ring.read()
        position += lost
        assert frames[:, 1].tolist() == list(range(position, position + len(frames)))
        position += len(frames)

    for count, lost, reader_is_awake in steps:
        ring.write(numbered(written + lost, count), lost_frames=lost)
        written += lost + count
        if reader_is_awake:
            read()
    while ring.waiting:
        read()
    assert position == written


def test_a_reader_within_the_backlog_loses_nothing_and_a_later_one_skips_to_the_present():
    ring = Ring(50, 2)
    ring.write(numbered(0, 50))
    lost, frames = ring.read()
    assert (lost, len(frames)) == (0, 50)
    ring.write(numbered(50, 50))
    ring.write(numbered(100, 1))
    lost, frames = ring.read()
    assert (lost, len(frames), ring.waiting) == (51, 0, 0)
