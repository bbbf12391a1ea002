"""Intelligibility at the output of a hearing aid, one ear at a time and with no clean reference.

    loss = HearingLoss.parse("left=mild right=moderate")
    ear = Ear(Bundle.find("hearing"), loss.left, full_scale_db_spl=None)
    score = Tally(ear.spec.scale, ear.push(left_at_16_khz) + ear.flush()).verdict().score

A listener's score is that of the better ear. `level` defines `full_scale_db_spl`.
"""

from voxgauge.hearing.ear import Ear
from voxgauge.hearing.level import check_full_scale, comfortable_db_spl
from voxgauge.hearing.loss import FREQUENCIES_HZ, GRADES, Audiogram, HearingLoss
from voxgauge.hearing.target import Target, parse_target

__all__ = [
    "FREQUENCIES_HZ",
    "GRADES",
    "Audiogram",
    "Ear",
    "HearingLoss",
    "Target",
    "check_full_scale",
    "comfortable_db_spl",
    "parse_target",
]
