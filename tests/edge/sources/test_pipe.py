import os

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.records import EPOCH

from voxgauge.sources.pipe import STALL_S, PipeSource
from voxgauge.system.wakeup import Wakeup


def test_a_wakeup_returns_the_audio_so_far():
    reader, writer = os.pipe()
    wakeup = Wakeup()
    source = PipeSource(reader, wakeup, sample_rate=16_000, channels=1)
    os.write(writer, bytes(200))
    wakeup.set()
    assert len(source.read(1).samples) == 100
    os.close(writer)
    os.close(reader)


@given(st.lists(st.binary(min_size=1, max_size=20), min_size=1))
def test_frames_survive_being_cut_at_any_byte(chunks):
    chunks = [b"\0", *chunks]  # So that they cannot begin like an audio file.
    reader, writer = os.pipe()
    source = PipeSource(reader, Wakeup(), sample_rate=16_000, channels=3)
    blocks = []
    for chunk in chunks:
        os.write(writer, chunk)
        blocks.append(source.read(0).samples)
    os.close(writer)
    assert source.read(1) is None
    os.close(reader)
    sent = b"".join(chunks)
    assert np.concatenate(blocks).tobytes() == sent[: len(sent) // 6 * 6]


def test_only_a_pipe_without_a_date_is_live_and_can_stall():
    reader, writer = os.pipe()
    wakeup, states = Wakeup(), []
    for recorded_at in (None, EPOCH):
        source = PipeSource(reader, wakeup, sample_rate=16_000, channels=1, recorded_at=recorded_at)
        later = source.clock.steady() + STALL_S
        source.clock.steady = lambda later=later: later
        for data in (b"", bytes(2)):
            os.write(writer, data) or wakeup.set()
            source.read(0)
            states.append((source.live, source.health().microphone))
    os.close(writer)
    os.close(reader)
    assert states == [(True, "stalled"), (True, "listening"), *[(False, "unused")] * 2]


def test_audio_after_a_long_pause_is_dated_when_it_came():
    reader, writer = os.pipe()
    source = PipeSource(reader, Wakeup(), sample_rate=16_000, channels=1)
    now = [0.0]
    source.clock.steady = lambda: now[0]
    times = []
    for second, now[0] in enumerate((100, 101, 3700)):
        os.write(writer, bytes(32_000))
        source.read(1)
        times.append(source.time_at(second).timestamp())
    os.close(writer)
    os.close(reader)
    assert np.diff(times).round().tolist() == [1, 3599]
