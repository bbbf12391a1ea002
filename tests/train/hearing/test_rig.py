import pytest

from voxgauge.hearing import GRADES
from voxgauge.models.bundle import Bundle
from voxgauge_train.hearing.rig import Rig


def test_a_signal_is_scored_at_a_level_fainter_than_a_rig_could_be_calibrated_for(speech):
    rig, sentence = Rig(Bundle.find("hearing")), speech[:64_000]
    wanted = rig.score(sentence / 10, GRADES["none"], 55)
    assert rig.score(sentence, GRADES["none"], 35) == pytest.approx(wanted, abs=1)
