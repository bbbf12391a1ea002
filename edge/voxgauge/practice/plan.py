"""Checks a plan as a therapist wrote it, and gives it one exact form."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec.structs import fields

from voxgauge.errors import SettingsError
from voxgauge.measures import TASKS, Task
from voxgauge.messages.practice import WEEKDAYS, Library, Plan, PlanStep
from voxgauge.practice.plan_text import LARGEST_BYTES, TOO_LARGE, load_yaml
from voxgauge.system.text import printable
from voxgauge.tasks import check_task

FORMAT = 1
SHIPPED_PLAN = Plan(
    name="Daily practice",
    steps=(
        PlanStep(task="vowel", count=3),
        PlanStep(task="glide", count=2),
        PlanStep(task="syllables", count=1, prompts=("pa-ta-ka",)),
        PlanStep(task="reading", count=10, library="sentences"),
        PlanStep(task="reading", count=5, library="minimal_pairs"),
        PlanStep(task="speech", seconds=30),
    ),
)

_USUAL_COUNTS: dict[Task, int] = {"vowel": 3, "glide": 2, "syllables": 1, "reading": 10}
_USUAL_SPEECH_S = 30
_OTHER_NAMES = {"prompt": "prompts", "repetitions": "count", "tasks": "steps"}
_UNITS = {
    "loudness_db_spl": r"db( ?spl)?",
    "loudness_dbfs": r"db( ?fs)?",
    "seconds": "s|sec|seconds",
    "minutes": "min|minutes?",
    "count": "x|times",
}
_DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_GROUPS = {
    "daily": "mon-sun",
    "every day": "mon-sun",
    "weekdays": "mon-fri",
    "weekends": "sat-sun",
}


def parse_plan(source: object) -> Plan:
    """From YAML or JSON text, or from decoded data. Raises SettingsError with the cause."""
    content = load_yaml(source) if isinstance(source, str | bytes) else source
    if not isinstance(content, Mapping):
        raise SettingsError("a plan is lines of `name: value`, with its exercises under `steps:`")
    if (found := _text(content.get("format") or FORMAT)) != str(FORMAT):
        raise SettingsError(f"the plan has format {found[:20]}, and this voxgauge reads {FORMAT}")
    given = _named(content, Plan.__struct_fields__)
    given.pop("format", None)
    steps = given.pop("steps", None)
    if not isinstance(steps, list | tuple) or not steps:
        raise SettingsError("steps: list at least one exercise, such as `- task: vowel`")
    _check_field(Plan, "steps", [SHIPPED_PLAN.steps[0]] * len(steps))
    if "days" in given:
        with _within("days"):
            given["days"] = _days(given["days"])
    checked = {name: _check_field(Plan, name, value) for name, value in given.items()}
    return Plan(**checked, steps=tuple(_steps(steps)))


def read_plan(path: Path) -> Plan:
    with _within(str(path)):
        try:
            with path.open("rb") as file:
                return parse_plan(file.read(LARGEST_BYTES + 1))
        except OSError as error:
            raise SettingsError(error.strerror) from error


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except SettingsError as error:
        raise SettingsError(f"{place}: {printable(str(error))}") from error


def _steps(contents: Collection[object]) -> Iterator[PlanStep]:
    size = 0
    for number, content in enumerate(contents, 1):
        with _within(f"step {number}"):
            step = _step(content)
            if (size := size + len(msgspec.json.encode(step))) > LARGEST_BYTES:
                raise SettingsError(TOO_LARGE)
            for place, prompt in enumerate(step.prompts, 1):
                with _within(f"prompt {place}"):
                    check_task(step.task, prompt)
        yield step


def _step(content: object) -> PlanStep:
    given = _named(_spelt_out(content), (*PlanStep.__struct_fields__, "minutes"))
    if "task" not in given:
        raise SettingsError(f"it needs a `task`: one of {', '.join(TASKS)}")
    task = given["task"] = _choice("task", given["task"], TASKS)
    if task == "speech":
        _only(given, "seconds", "minutes")
        if "minutes" in given:
            if "seconds" in given:
                raise SettingsError("give `minutes` or `seconds`, not both")
            given["seconds"] = round(60 * _number("minutes", given.pop("minutes")))
        given.setdefault("seconds", _USUAL_SPEECH_S)
    elif task == "reading":
        _only(given, "count", "prompts", "library")
        if "prompts" in given and "library" in given:
            raise SettingsError("give `prompts` or `library`, not both")
        if "prompts" in given:
            given["prompts"] = _prompts(given["prompts"])
            given.setdefault("count", len(given["prompts"]))
        else:
            library = given.get("library", "sentences")
            given["library"] = _choice("library", library, get_args(Library))
    elif task == "syllables":
        _only(given, "count", "prompts")
        given["prompts"] = _prompts(given.get("prompts", "pa-ta-ka"))
        if len(given["prompts"]) > 1:
            raise SettingsError("syllables takes one prompt; give each a step of its own")
    else:
        _only(given, "count")
    if task in _USUAL_COUNTS:
        given.setdefault("count", _USUAL_COUNTS[task])
    return PlanStep(**{name: _check_field(PlanStep, name, value) for name, value in given.items()})


def _spelt_out(content: object) -> Mapping[Any, Any]:
    """`- vowel` and `- vowel: 5` are short for a task with its count."""
    if isinstance(content, str):
        return {"task": content}
    if not isinstance(content, Mapping):
        raise SettingsError("expected lines of `name: value`, such as `task: vowel`")
    if len(content) == 1:
        ((task, count),) = content.items()
        if _name(task) in _USUAL_COUNTS:
            return {"task": task, "count": count}
    return content


def _only(given: Mapping[str, Any], *allowed: str) -> None:
    for name in given:
        if name not in ("task", "title", "instruction", *allowed):
            raise SettingsError(f"{given['task']} takes {' or '.join(allowed)}, and not {name}")


def _named(content: Mapping[Any, Any], known: Collection[str]) -> dict[str, Any]:
    """By exact names, without those left empty."""
    named: dict[str, Any] = {}
    for key, value in content.items():
        meant = _OTHER_NAMES.get(_name(key))
        name = _choice("name", meant if meant in known else key, known)
        if name in named:
            raise SettingsError(f"{name} is set twice")
        if value not in (None, "", [], ()) and (name == "prompts" or value not in ("null", "~")):
            named[name] = value
    return named


def _name(value: object) -> str:
    return re.sub(r"[ -]", "_", _text(value).lower())


def _choice(what: str, value: object, known: Collection[Any]) -> Any:
    if (name := _name(value)) in known:
        return name
    near = difflib.get_close_matches(name[:40], known, 1)
    advice = f"did you mean {near[0]}?" if near else f"choose from {', '.join(known)}"
    raise SettingsError(f"unknown {what} {_text(value)[:40]!r}; {advice}")


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise SettingsError("expected one value, such as a word or a number")
    text = " ".join(str(value).split())
    if re.search("[\0-\x1f\x7f-\x9f\ud800-\udfff]", text):
        raise SettingsError(f"{text[:40]!r} holds characters that are not text")
    return text


def _number(name: str, value: object) -> float:
    """It may carry its unit, and a decimal comma."""
    text = _text(value).lower().replace("\N{MINUS SIGN}", "-")
    number = re.fullmatch(rf"([-+]?\d{{1,9}}(?:\.\d+|,\d\d?)?) ?(?:{_UNITS[name]})?", text)
    if not number:
        raise SettingsError(f"{name}: {text[:40]!r} is not a number")
    return float(number[1].replace(",", "."))


def _prompts(value: object) -> list[str]:
    lines = value.splitlines() if isinstance(value, str) else value
    items = lines if isinstance(lines, list | tuple) else [lines]
    _check_field(PlanStep, "prompts", [""] * len(items))
    with _within("prompts"):
        prompts = [prompt for item in items if item is not None and (prompt := _prompt(item))]
        if not prompts:
            raise SettingsError("there are none")
    return prompts


def _prompt(item: object) -> str:
    """YAML reads `She said: hello` as a name and a value."""
    if isinstance(item, Mapping) and len(item) == 1:
        ((before, after),) = item.items()
        return f"{_text(before)}: {_text(after)}".strip()
    return _text(item)


def _days(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    text = ",".join(dict.fromkeys(_text(item).lower() for item in items))
    for group, span in _DAY_GROUPS.items():
        text = text.replace(group, span)
    text = re.sub(r" ?(-|\N{EN DASH}|\bto\b) ?", "-", text)
    chosen = set()
    for span in re.findall(r"[^ ,;/.&]+", re.sub(r"\band\b", ",", text)):
        first, _, last = span.partition("-")
        start, end = _day(first), _day(last or first)
        chosen |= {(start + step) % 7 for step in range((end - start) % 7 + 1)}
    if not chosen:
        raise SettingsError("name at least one day")
    return [WEEKDAYS[day] for day in sorted(chosen)]


def _day(text: str) -> int:
    for number, name in enumerate(_DAY_NAMES):
        if len(text) > 1 and f"{name}s".startswith(text):
            return number
    raise SettingsError(f"{text[:40]!r} is not a day; write them as in `mon, wed` or `mon-fri`")


def _check_field(record: type[msgspec.Struct], name: str, value: Any) -> Any:
    """The value in its field's type, and within its limits."""
    if name in _UNITS:
        value = _number(name, value)
    with _within(name):
        if name in ("name", "title", "instruction"):
            value = _text(value) or None
        kind = next(field.type for field in fields(record) if field.name == name)
        try:
            return msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise SettingsError(_in_plain_words(str(error))) from error


def _in_plain_words(complaint: str) -> str:
    if limit := re.search(r"(length )?([<>])= (-?\d+)", complaint):
        counted = " characters" if "`str`" in complaint else " entries" if limit[1] else ""
        return f"at {'most' if limit[2] == '<' else 'least'} {limit[3]}{counted}"
    return "expected a whole number" if "`int" in complaint else complaint
