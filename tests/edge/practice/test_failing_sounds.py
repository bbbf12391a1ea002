import numpy as np
import pytest
from support.frames import frames_of

from voxgauge.practice import failing_sounds
from voxgauge.practice.library import prompts_of
from voxgauge.tasks.phones import PHONES
from voxgauge.tasks.reading.assessment import assess
from voxgauge.tasks.reading.phones import CONSONANTS
from voxgauge.tasks.reading.prompt import pronounce


def table(sentences, say=lambda phones: phones):
    """Of a reader who says each word so, and a recogniser that mishears one sound in twenty."""
    random = np.random.default_rng(0)
    readings = []
    for words in map(pronounce, prompts_of("sentences")[:sentences]):
        said = [phone for word in words for phone in say(word.pronunciations[0])]
        heard = [random.choice(PHONES) if random.random() < 0.05 else phone for phone in said]
        readings.append(assess(words, frames_of(heard)).sounds)
    return failing_sounds(filter(None, readings))


def swapping(**swaps):
    return lambda phones: [swaps.get(phone, phone) for phone in phones]


def test_stray_errors_name_nothing():
    found = table(100)
    assert (found.enough, found.sounds, found.contrasts) == (True, [], [])


def test_a_few_sentences_are_not_enough_to_say():
    found = table(5, swapping(K="T"))
    assert (found.enough, found.sounds, found.readings) == (False, [], 5)


@pytest.mark.parametrize(
    ("swaps", "contrast", "heard_as"),
    [
        ({"K": "T", "G": "D"}, "place", "t as in tea"),
        ({"B": "P", "Z": "S"}, "voicing", "p as in pen"),
        ({"S": "T", "F": "P"}, "manner", "t as in tea"),
        ({"IY": "EH", "AE": "EH"}, "vowels", "e as in bed"),
    ],
)
def test_planted_substitutions_are_the_ones_named(swaps, contrast, heard_as):
    found = table(100, swapping(**swaps))
    assert {sound.key for sound in found.sounds} == set(swaps)
    assert [each.key for each in found.contrasts] == [contrast]
    first = next(sound for sound in found.sounds if sound.key == next(iter(swaps)))
    assert first.heard_as == heard_as
    assert 0.9 * first.asked < first.failed <= first.asked


def test_dropped_endings_are_named():
    found = table(60, lambda phones: phones[:-1] if phones[-1] in CONSONANTS else phones)
    assert [each.key for each in found.contrasts] == ["final_consonants"]
