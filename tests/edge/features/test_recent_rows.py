import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.features.recent_rows import RecentRows


@given(st.lists(st.integers(0, 25), max_size=20))
def test_it_holds_the_newest_rows(sizes):
    stream = np.zeros(10, np.float32)
    history = RecentRows(stream)
    for size in sizes:
        rows = np.arange(len(stream), len(stream) + size, dtype=np.float32)
        history.append(rows)
        stream = np.r_[stream, rows]
        np.testing.assert_array_equal(history.last(10), stream[-10:])
