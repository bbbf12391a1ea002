import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from voxgauge_train.data.augment.library import read_part
from voxgauge_train.data.simulate.delivery import retimed


@given(st.floats(0.4, 1.6), st.integers(140, 400))
def test_another_pace_keeps_the_pitch_and_the_level(pace, hop):
    tone = np.sin(2 * np.pi * 200 * np.arange(16_000) / 16_000).astype(np.float32)
    paced = retimed(tone, pace, hop)
    assert len(paced) == pytest.approx(len(tone) / pace, abs=hop + 1)
    assert np.abs(np.fft.rfft(paced)).argmax() * 16_000 / len(paced) == pytest.approx(200, abs=2)
    assert paced.std() == pytest.approx(tone.std(), rel=0.05)


@pytest.mark.parametrize("separator", ",;\t")
def test_a_rooms_responses_stay_together_however_the_manifest_was_saved(tmp_path, separator):
    for number in range(8):
        soundfile.write(tmp_path / f"{number}.wav", np.ones(100) / 2, 16_000)
    rows = ["Path,Room", *(f"{number}.wav,room{number // 2}" for number in range(8))]
    (tmp_path / "manifest.csv").write_text("\n".join(rows).replace(",", separator))
    held_out = read_part(tmp_path, "held_out")
    assert {room: len(responses) for room, responses in held_out.items()} == {"room2": 2}
