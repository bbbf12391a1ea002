import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.errors import SettingsError
from voxgauge.hearing import GRADES, HearingLoss

audiograms = st.tuples(*[st.integers(-20, 120)] * 6)


@pytest.mark.parametrize(
    ("written", "grade"),
    [
        (None, "none"),
        ("", "none"),
        ("Normal hearing", "none"),
        (" MILD ", "mild"),
        ("Moderately severe", "moderately_severe"),
        ("mod-sev", "moderately_severe"),
        ("20 20 25 35 45 50", "moderate"),
        ("20;20;25;35;45;50 dB HL", "moderate"),
        ("20-20-25-35-45-50", "moderate"),
        ([20, 20, 25, 35, 40, 45, 50, 55], "moderate"),
        ("250:20, 500:20, 1k:25, 2kHz:35, 4000 Hz=45, 6k:50", "moderate"),
        ({"6000": 50, "250": 20, "500": 20, "1000": 25, "2000": 35, "4000": 45}, "moderate"),
    ],
)
def test_the_ways_of_writing_a_loss(written, grade):
    assert HearingLoss.parse(written) == HearingLoss(GRADES[grade], GRADES[grade])


@pytest.mark.parametrize(
    "written",
    [
        "left=mild right=moderate",
        "R: moderate; L: mild",
        {"left": "mild", "right": [20, 20, 25, 35, 45, 50]},
    ],
)
def test_each_ear_can_have_its_own(written):
    assert HearingLoss.parse(written) == HearingLoss(GRADES["mild"], GRADES["moderate"])


def test_missing_frequencies_are_interpolated_in_octaves():
    assert HearingLoss.parse("500:10 2000:50").left == (10, 10, 30, 50, 50, 50)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("profound", "give none, mild"),
        ("10 20 30", "has 3 thresholds"),
        ("0 0 0 0 0 500", "from -20 to 120"),
        ("1k:10 1000:20 4k:30", "twice"),
        ("250:10 500:20", "must span"),
        ("left=mild", "each ear once"),
        ("1 " * 600, "longer than"),
    ],
)
def test_a_bad_loss_is_refused_with_its_cause(written, cause):
    with pytest.raises(SettingsError, match=cause):
        HearingLoss.parse(written)


@given(audiograms, audiograms)
def test_a_loss_reads_back_from_its_text(left, right):
    loss = HearingLoss(left, right)
    assert HearingLoss.parse(str(loss)) == loss


@given(st.text("0123456789 ,.:=-klrdb", max_size=30) | st.text(max_size=20))
def test_any_text_is_a_possible_loss_or_a_settings_error(text):
    try:
        loss = HearingLoss.parse(text)
    except SettingsError:
        return
    assert all(-20 <= threshold <= 120 for threshold in loss.left + loss.right)
