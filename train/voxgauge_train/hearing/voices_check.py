"""Checks that a hearing bundle declines two talkers, and little else."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from voxgauge.features import Floats
from voxgauge.hearing import GRADES, HearingLoss
from voxgauge_train.hearing.aids import Aid
from voxgauge_train.hearing.material import Material
from voxgauge_train.hearing.rig import Rig
from voxgauge_train.hearing.scenes import Masker, Scene, Sentence

_TALKER_SNRS_DB = (-15, -10, -5, 0, 5)
_OTHER_SNRS_DB = (-15, 20)
_ALONE_SNR_DB = 60
_OTHER_MASKERS: dict[str, tuple[Masker, int | None]] = {
    "noise": ("noise", None),
    "speech_shaped": ("speech_shaped", None),
    **{f"babble_of_{voices}": ("babble", voices) for voices in (4, 6, 8)},
}


def declined_percent(
    rig: Rig, material: Material, sentences: int, rng: Generator
) -> dict[str, float]:
    """For each condition, how many of the sentences get the reason `two_voices`."""
    declined = defaultdict(list)
    for _ in range(sentences):
        for name, samples in conditions(material, rng):
            declined[name].append(rig.verdict(samples, HearingLoss()).reason == "two_voices")
    return {name: round(100 * float(np.mean(each)), 1) for name, each in declined.items()}


def conditions(material: Material, rng: Generator) -> Iterator[tuple[str, Floats]]:
    """One sentence in each condition. Most are in a room, and none has an aid unless it says so."""
    sentence = Sentence.draw(material, rng)

    def heard(masker: Masker, voices: int | None, snr_db: float, aid: Aid) -> Floats:
        scene = Scene.draw(sentence, material, rng, masker, voices)
        return aid.process(scene, snr_db, GRADES["moderate"], rng)

    for snr_db in _TALKER_SNRS_DB:
        yield f"talker_at_{snr_db}_db", heard("talker", None, snr_db, Aid())
    # An ideal mask removes the competing talker.
    while (aid := Aid.draw(rng)).knows_target:
        pass
    yield "talker_aided", heard("talker", None, rng.choice(_TALKER_SNRS_DB), aid)
    yield "alone", heard("speech_shaped", None, _ALONE_SNR_DB, Aid())
    others = list(_OTHER_MASKERS.values())
    for name, masker in _OTHER_MASKERS.items():
        yield name, heard(*masker, rng.uniform(*_OTHER_SNRS_DB), Aid())
    masker = others[rng.integers(len(others))]
    yield "others_aided", heard(*masker, rng.uniform(*_OTHER_SNRS_DB), Aid.draw(rng))
