from datetime import UTC, date, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from voxgauge.messages import Summary
from voxgauge.practice import PlanBook, homework, parse_plan, steps_for
from voxgauge.results import Take, Word
from voxgauge.tasks.reading.prompt import split_words

MONDAY = date(2026, 3, 2)
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
IDS = count()


def session(task, start=NOON, **fields):
    name = str(next(IDS))
    nothing = dict.fromkeys(("score", "severity", "probabilities", "reason", "label"))
    return Summary(
        **(nothing | {"speech_s": 0.0} | fields),
        time=start,
        id=name,
        session=name,
        kind="session",
        model="clarity",
        model_version="1",
        start=start,
        end=start,
        unscored_s={},
        task=task,
    )


def reading(prompt):
    words = tuple(Word(word, 1.0) for word in split_words(prompt))
    return session("reading", words=words, sounds_recognised=90.0)


def book_of(*steps, **fields):
    return PlanBook().set(parse_plan({"steps": steps, **fields}), NOON - timedelta(hours=1))


def monday(book, summaries):
    (day,) = homework(book, summaries, MONDAY, MONDAY, UTC)
    return day


def test_each_task_is_counted_in_its_own_unit_and_once_whatever_the_models():
    book = book_of({"vowel": 3}, {"syllables": 2}, {"task": "speech", "seconds": 60}, {"vowel": 2})
    vowels = session("vowel", repetitions=4)
    run = Take(start_s=0, duration_s=5, level_dbfs=-20)
    day = monday(
        book,
        [
            vowels,
            replace(vowels, id="another", model="cnn"),
            replace(vowels, id="minute", kind="minute", session=None),
            session("syllables", repetitions=30, takes=(run,)),
            session("speech", speech_s=30.0),
            session("speech", speech_s=30.0, reason="other_speaker"),
        ],
    )
    assert [(step.done, step.set) for step in day.steps] == [(3, 3), (1, 2), (30, 60), (1, 2)]
    assert (day.share_done, day.complete) == (0.625, False)


def test_own_prompts_count_only_when_they_are_the_ones_read():
    book = book_of({"task": "reading", "prompts": ["Good morning!", "Tea, please.", "Thank you."]})
    declined = session("reading", reason="off_prompt")
    tries = [reading("good morning"), reading("Good morning!"), reading("Thank you."), declined]
    (step,) = monday(book, tries).steps
    assert (step.done, step.next_prompt) == (2, "Tea, please.")


def test_other_sentences_count_as_sentences_and_never_as_pairs():
    book = book_of({"task": "reading", "library": "voicing", "count": 2}, {"reading": 2})
    pair = steps_for(book.current, MONDAY)[0].prompts[0]
    day = monday(book, [reading(pair), *(reading("Any other text.") for _ in range(3))])
    assert [step.done for step in day.steps] == [1, 2]


def test_a_past_day_keeps_its_plan_and_its_local_midnight():
    book = book_of({"vowel": 2}, days="mon, wed")
    book = book.set(parse_plan("steps: [vowel: 8]"), NOON + timedelta(2))
    late_on_monday = session("vowel", NOON + timedelta(hours=15), repetitions=2)
    zone = ZoneInfo("America/New_York")
    days = homework(book, [late_on_monday], MONDAY - timedelta(3), MONDAY + timedelta(2), zone)
    assert [(day.day.day, day.share_done) for day in days] == [(2, 1.0), (3, None), (4, 0.0)]
    assert days[2].steps[0].set == 8


def test_the_shipped_plan_is_not_held_against_someone_who_never_began_it():
    first = MONDAY - timedelta(9)
    assert len(homework(PlanBook(), [], first, MONDAY, UTC)) == 1
    begun = session("glide", NOON - timedelta(2), repetitions=1)
    assert len(homework(PlanBook(), [begun], first, MONDAY, UTC)) == 3
