import contextlib
import json
from datetime import UTC, date, datetime, timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from voxgauge.errors import SettingsError
from voxgauge.messages.practice import Plan, PlanStep
from voxgauge.practice import SHIPPED_PLAN, PlanBook, parse_plan, plan_yaml, read_plan, steps_for
from voxgauge.practice.library import sentence_sets

TEXT = """\
name: Zoë's plan
days: mon-fri
loudness_db_spl: 72.5
steps:
  - task: vowel
    count: 5
  - task: reading
    prompts:
      - She said: see you at the café.
      - no
      - 007
  - task: speech
    minutes: 1.5
"""
PLAN = Plan(
    name="Zoë's plan",
    days=("mon", "tue", "wed", "thu", "fri"),
    loudness_db_spl=72.5,
    steps=(
        PlanStep(task="vowel", count=5),
        PlanStep(task="reading", count=3, prompts=("She said: see you at the café.", "no", "007")),
        PlanStep(task="speech", seconds=90),
    ),
)
MONDAY = date(2026, 3, 2)
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("  ", "\N{NO-BREAK SPACE} ").encode(),
        TEXT.replace("    ", "\t").encode(),
        TEXT.replace("  ", "\t").encode(),
        f"```yaml\n{TEXT}```\n".encode(),
        TEXT.replace("task: vowel", "Task: Vowel").encode(),
        TEXT.replace("task: vowel\n    count:", "vowel:").encode(),
        TEXT.replace("loudness_db_spl: 72.5", "Loudness dB SPL: 72,5 dB").encode(),
        TEXT.replace("mon-fri", "Monday to Wednesday, Thurs and Fridays").encode(),
        TEXT.replace("mon-fri", "[weekdays]").encode(),
        TEXT.replace("prompts:", "prompts: |").replace("      - ", "\n      ").encode(),
        f"# Set in March\n---\n{TEXT}\n\nloudness_dbfs:\n".encode(),
        json.dumps(msgspec.to_builtins(PLAN), indent="\t").encode(),
    ],
    ids=lambda _: "",
)
def test_a_plan_reads_the_same_however_it_was_saved(content, tmp_path):
    (tmp_path / "plan.yaml").write_bytes(content)
    assert read_plan(tmp_path / "plan.yaml") == PLAN


@pytest.mark.parametrize("plan", [PLAN, SHIPPED_PLAN])
def test_a_plan_survives_an_editor_and_a_command(plan):
    assert parse_plan(plan_yaml(plan)) == plan
    assert parse_plan(msgspec.json.decode(msgspec.json.encode(plan))) == plan


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "lines of `name: value`"),
        ("steps: []", "at least one exercise"),
        ("format: 2\nfuture: 1", "has format 2"),
        ("steps: [vowel, vowl]", "step 2: unknown task 'vowl'; did you mean vowel"),
        ("step: [vowel]", "did you mean steps"),
        ("steps: [{task: vowel, count: 0}]", "step 1: count: at least 1"),
        ("steps: [{task: vowel, count: 2.5}]", "count: expected a whole number"),
        ("steps: [{task: vowel, count: five}]", "count: 'five' is not a number"),
        ("steps: [{task: speech, count: 2}]", "speech takes seconds or minutes"),
        ("steps: [{task: reading, prompt: Der Hund ist im Garten}]", "prompt 1: .* English"),
        ("steps: [vowel]\nloudness_db_spl: 120", "loudness_db_spl: at most 95"),
        ("steps: [vowel]\ndays: someday", "'someday' is not a day"),
        ("steps: [vowel]\nsteps: [glide]", "line 2: steps is set twice"),
        ('steps:\n- task: reading\n  prompts:\n  - "Hi," she said', r"line 4: .*prompts: \|"),
        ("[" * 5000, "nested"),
        ("#" * 70_000, "at most 64 kB"),
        ({"steps": ["vowel"] * 31}, "steps: at most 30"),
        ({"steps": [{"task": "reading", "prompts": ["the cat " * 99] * 99}]}, "at most 64 kB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_plan_is_refused_with_its_cause(source, cause):
    with pytest.raises(SettingsError, match=cause):
        parse_plan(source)


NAMES = st.sampled_from([*Plan.__struct_fields__, *PlanStep.__struct_fields__, "minutes"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(["vowel", "reading", "speech"]), NAMES, VALUES, st.booleans())
def test_any_value_is_refused_or_gives_a_plan_that_can_be_edited(task, name, value, in_step):
    step = {"task": task}
    content = {"steps": [step | {name: value}]} if in_step else {"steps": [step], name: value}
    plan = SHIPPED_PLAN
    with contextlib.suppress(SettingsError):
        plan = parse_plan(content)
    assert plan is SHIPPED_PLAN or parse_plan(plan_yaml(plan)) == plan


def test_plans_are_kept_with_the_time_that_each_began(tmp_path):
    assert PlanBook.load(tmp_path).current == SHIPPED_PLAN
    louder = replace(PLAN, loudness_db_spl=75)
    PlanBook().set(PLAN, NOON).set(louder, NOON + timedelta(2)).save(tmp_path)
    book = PlanBook.load(tmp_path)
    plans = [book.before(NOON + timedelta(day)) for day in (-1, 1, 3)]
    assert plans == [SHIPPED_PLAN, PLAN, louder]
    assert book.set(louder, NOON + timedelta(5)) == book


def test_a_clock_in_the_past_does_not_change_earlier_days():
    louder = replace(PLAN, loudness_db_spl=75)
    book = PlanBook().set(PLAN, NOON).set(louder, datetime(1970, 1, 1, tzinfo=UTC))
    assert (book.before(NOON), book.current) == (SHIPPED_PLAN, louder)


def test_many_large_plans_do_not_fill_the_disk():
    book = PlanBook()
    for day in range(50):
        step = PlanStep(task="reading", count=day + 1, prompts=("a" * 60_000,))
        book = book.set(Plan(steps=(step,)), NOON + timedelta(day))
    assert len(msgspec.json.encode(book)) < 2_100_000
    assert book.before(NOON + timedelta(1)) is None
    assert book.current.steps[0].count == 50


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "plans.json").write_text('{"format": 1, "entries": [')
    with pytest.raises(SettingsError, match=r"plans\.json: damaged"):
        PlanBook.load(tmp_path)


@pytest.mark.parametrize("days", ["daily", "mon", "mon-fri"])
def test_every_set_of_sentences_has_its_turn_whatever_the_rest_days(days):
    plan = parse_plan({"days": days, "steps": ["reading"]})
    steps = [step for day in range(7 * 30) for step in steps_for(plan, MONDAY + timedelta(day))]
    assert {step.prompts for step in steps[: len(sentence_sets())]} == set(sentence_sets())


def test_own_prompts_repeat_or_take_turns_to_meet_the_count():
    def prompts(count, day):
        step = {"task": "reading", "count": count, "prompts": ["one", "two", "three", "four"]}
        return steps_for(parse_plan({"steps": [step]}), MONDAY + timedelta(day))[0].prompts

    assert prompts(5, 1) == ("one", "two", "three", "four", "one")
    assert len({*prompts(2, 0), *prompts(2, 1)}) == 4
