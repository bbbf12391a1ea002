import os

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.sources.pipe import PipeSource
from voxgauge.wakeup import Wakeup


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
