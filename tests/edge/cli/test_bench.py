import re

import pytest
from msgspec.structs import replace

from voxgauge.doctor.speed import measure_speed


def test_the_last_line_is_the_verdict(run_voxgauge):
    last = run_voxgauge("bench", "--model=clarity", "--seconds=3").stdout.splitlines()[-1]
    assert re.fullmatch(r"This board .* with clarity: it takes .* times as fast.*\.", last)


@pytest.mark.parametrize(
    ("margin", "verdict"),
    [
        (30.4, "This board keeps up .* 30 times as fast as it must"),
        (1.5, "only just keeps up .* 1.5 times"),
        (0.5, "does not keep up .* would have to be 2.0 times as fast"),
    ],
)
def test_the_verdict_follows_the_margin(margin, verdict):
    speed = measure_speed(["cnn"], sample_rate=16_000, audio_s=1)
    assert speed.margin * speed.hop_p99_ms == pytest.approx(256)
    assert re.search(verdict, replace(speed, margin=margin).verdict())
