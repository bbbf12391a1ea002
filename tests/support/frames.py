"""Frames as a recogniser would give them for known sounds."""

import numpy as np

from voxgauge.tasks.phones import PHONES
from voxgauge.tasks.reading.phones import COLUMNS
from voxgauge.tasks.reading.prompt import pronounce


def phones_of(text):
    return [phone for word in pronounce(text) for phone in word.pronunciations[0]]


def frames_of(phones, *, frames_each=2, sureness=0.95, quiet_s=0.2):
    """Each phone is one frame and then blanks. What is left of its chance is spread evenly."""
    chances = np.full((len(phones) * frames_each + round(quiet_s / 0.04), 1 + len(PHONES)), 1e-6)
    chances[:, 0] = 1
    for number, phone in enumerate(phones):
        row = chances[number * frames_each]
        row[:] = (1 - sureness) / len(PHONES)
        row[1 + COLUMNS[phone]] = sureness
    return np.log(chances).astype(np.float32)
