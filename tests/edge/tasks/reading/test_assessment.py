import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.frames import frames_of, phones_of

from voxgauge.results import SoundCount
from voxgauge.tasks.phones import PHONES
from voxgauge.tasks.reading.assessment import Assessment, assess
from voxgauge.tasks.reading.prompt import pronounce

PROMPT = "The kettle boiled while we cut some fresh bread."
SAID = phones_of(PROMPT)


def read(phones, prompt=PROMPT, **how):
    return assess(pronounce(prompt), frames_of(phones, **how))


def low_words(outcome):
    return [word.word for word in outcome.words if word.recognised < 0.5]


def test_pace_changes_the_rate_and_not_the_sounds_recognised():
    fast, slow = read(SAID, frames_each=2), read(SAID, frames_each=6)
    assert fast.sounds_recognised == slow.sounds_recognised == 100
    assert fast.words_per_minute == pytest.approx(9 * 60 / (len(SAID) * 0.08), rel=0.03)
    assert slow.words_per_minute == pytest.approx(9 * 60 / (len(SAID) * 0.24), rel=0.03)


@pytest.mark.parametrize(
    "phones",
    [
        phones_of("the kettle boy") + SAID,
        SAID + SAID,
        SAID + phones_of("the kettle boiled"),
        phones_of("the kettle kettle boiled while we cut we cut some fresh bread"),
        ["HH", "AH", "K", *SAID[:11], "K", "AH", "F", *SAID[11:]],
        phones_of("shall I start now") + SAID + phones_of("was that right"),
    ],
    ids=["restart", "twice", "begun again", "repeats", "coughs", "asides"],
)
def test_what_is_said_besides_the_prompt_costs_nothing(phones):
    outcome = read(phones)
    assert outcome.sounds_recognised == 100
    assert outcome.sounds == read(SAID).sounds


@pytest.mark.parametrize("place", range(10))
def test_a_word_that_was_never_said_is_the_only_low_one(place):
    words = PROMPT.split()
    words.insert(place, "gently")
    outcome = read(SAID, " ".join(words))
    assert low_words(outcome) == ["gently"]
    assert outcome.sounds_recognised == pytest.approx(100 * len(SAID) / (len(SAID) + 6), abs=3)


def test_any_way_of_saying_a_number_is_right_and_an_unknown_word_is_left_out():
    for year in ("nineteen ninety", "one thousand nine hundred and ninety"):
        outcome = read(phones_of(f"we met the bishop in {year}"), "We met Zbyszko in 1990.")
        assert [word.recognised for word in outcome.words] == [1, 1, None, 1, 1]
        assert (outcome.sounds_recognised, outcome.unknown_words) == (100, ("Zbyszko",))


def test_one_sound_may_end_a_word_and_begin_the_next():
    assert read(["B", "L", "AE", "K", "AE", "T"], "black cat").sounds_recognised == 100


def test_a_reader_who_stops_early_is_judged_on_what_they_read():
    outcome = read(phones_of("the kettle boiled while we cut"))
    assert (outcome.sounds_recognised, low_words(outcome)) == (100, ["some", "fresh", "bread"])
    assert read(phones_of("the kettle boiled")).reason == "too_short"
    assert read([]).reason == "no_speech"


def test_another_sentence_is_declined_and_leaves_nothing_behind():
    outcome = read(phones_of("My brother keeps his boots by the back door."))
    assert outcome.reason == "off_prompt"
    assert outcome.sounds_recognised is outcome.words is outcome.sounds is None


def test_unclear_sounds_do_not_fit_the_prompt_by_their_number():
    chance = np.random.default_rng(0)
    babble = [list(chance.choice(PHONES, 2 * len(SAID))) for _ in range(20)]
    assert {read(each, sureness=0.6).reason for each in babble} == {"off_prompt"}


def test_speech_with_half_its_sounds_wrong_still_gets_its_figure():
    slurred = ["N" if number % 2 else phone for number, phone in enumerate(SAID)]
    assert read(slurred, sureness=0.6).sounds_recognised == pytest.approx(50, abs=5)


@pytest.mark.parametrize(
    ("said", "failed"),
    [
        ("G AE P", {"K", "K>G", "voicing"}),
        ("T AE P", {"K", "K>T", "place"}),
        ("K AE F", {"P", "P>F", "manner"}),
        ("K AE", {"P", "P>", "final_consonants"}),
        ("K EH P", {"AE", "AE>EH", "vowels"}),
    ],
)
def test_an_error_is_counted_under_its_sound_and_its_contrast(said, failed):
    sounds = read(said.split(), "cap").sounds
    assert {name for name, count in sounds.items() if count.failed} == failed
    assert sounds["K"] == SoundCount(1, int("K" in failed))


def test_the_end_is_found_at_once_and_a_pause_is_waited_out():
    def finished(phones, quiet_s):
        reading = Assessment(pronounce(PROMPT))
        reading.push(frames_of(phones, quiet_s=quiet_s))
        return reading.finished

    assert finished(SAID, 0.6)
    assert not finished(SAID[:-4], 2.5)
    assert not finished(SAID[:10], 8)
    assert finished(SAID[:10], 11)
    assert not finished([], 60)


def test_endless_talk_is_bounded_and_declined():
    reading = Assessment(pronounce(PROMPT))
    reading.push(frames_of(np.random.default_rng(0).choice(PHONES, 3000)))
    assert reading.finished
    assert reading.outcome().reason == "off_prompt"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, len(SAID) - 1), st.sampled_from([*PHONES, None]))),
    st.integers(1, 40),
)
def test_the_outcome_is_in_range_and_does_not_depend_on_the_blocks(changes, blocks):
    phones = [dict(changes).get(number, phone) for number, phone in enumerate(SAID)]
    frames = frames_of([phone for phone in phones if phone])
    reading = Assessment(pronounce(PROMPT))
    for block in np.array_split(frames, blocks):
        reading.push(block)
        reading.outcome()
    reading.flush()
    outcome = reading.outcome()
    assert outcome == assess(pronounce(PROMPT), frames)
    assert outcome.reason or 0 <= outcome.sounds_recognised <= 100
