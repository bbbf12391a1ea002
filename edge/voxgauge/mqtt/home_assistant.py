"""Home Assistant's MQTT discovery. No entity reads `score`, which would swell its database."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import msgspec

from voxgauge import __version__
from voxgauge.measures import MEASURES, SPOKEN_TASKS, TASKS, Measure, Task, measures_of
from voxgauge.messages import Direction
from voxgauge.models.spec import ModelSpec
from voxgauge.sources import MicrophoneState

_PREFIX = "homeassistant"
BIRTH_TOPIC = f"{_PREFIX}/status"
NEEDS_A_BROKER = (
    "Home Assistant can reach the embedded broker only from this computer. Name Home Assistant's"
    " own with --broker, or give --listen 0.0.0.0:1883 with --username and --password-file"
)
# The measures that are also shown minute by minute: each one's key and name.
_LATEST_MEASURES = {
    "level_dbfs": ("level", "Loudness"),
    "pitch_hz": ("pitch", "Pitch"),
    "syllables_per_s": ("rate", "Speaking rate"),
}

_Entity = tuple[str, str, dict[str, Any]]  # Its component, key and options.


def discovery(device: str, models: Iterable[ModelSpec]) -> dict[str, bytes]:
    """Each entity's configuration, by its topic."""
    node, base = f"voxgauge_{_escaped(device)}", f"voxgauge/{device}"
    shared = {
        "availability_topic": f"{base}/status",
        # It knows only these two words, and would take `stopped` for no news.
        "availability_template": "{{ 'online' if value == 'online' else 'offline' }}",
        "device": {
            "identifiers": [node],
            "name": f"voxgauge {device}",
            "model": "voxgauge",
            "sw_version": __version__,
        },
        "origin": {"name": "voxgauge", "sw_version": __version__},
        "qos": 1,
    }
    return {
        f"{_PREFIX}/{component}/{node}/{key}/config": msgspec.json.encode(
            shared | options | {"unique_id": f"{node}-{key}"}
        )
        for component, key, options in _entities(base, models)
    }


def _entities(base: str, models: Iterable[ModelSpec]) -> Iterator[_Entity]:
    first, *others = sorted(models, key=lambda spec: (not spec.trend, spec.kind != "speech"))
    yield from _controls(base)
    yield from _model_sensors(f"{base}/latest/{first.name}", first)
    for spec in others:
        for component, key, options in _model_sensors(f"{base}/latest/{spec.name}", spec):
            named = options | {"name": f"{options['name']} ({spec.name})"}
            yield component, f"{key}-{_escaped(spec.name)}", named
    if first.kind == "speech":
        for name, (key, label) in _LATEST_MEASURES.items():
            topic = f"{base}/latest/{first.name}"
            yield _spoken_only(_measure(key, label, topic, name, MEASURES[name]))
        yield from _homework_sensors(f"{base}/practice")
    if first.trend:
        yield from _trend_sensors(f"{base}/trend")
        for task in TASKS:
            yield from _task_sensors(f"{base}/day", task)


def _controls(base: str) -> Iterator[_Entity]:
    command = {"command_topic": f"{base}/command"}
    mute = {
        "name": "Mute",
        "icon": "mdi:microphone-off",
        "state_topic": f"{base}/session",
        "value_template": _template("'ON' if value_json.state == 'muted' else 'OFF'"),
        "state_on": "ON",
        "state_off": "OFF",
        "payload_on": '{"action": "mute"}',
        "payload_off": '{"action": "unmute"}',
    }
    yield "switch", "mute", command | mute
    for action in ("start", "stop"):
        press = {"name": f"{action.title()} session", "payload_press": f'{{"action": "{action}"}}'}
        yield "button", action, command | press
    yield _choice("session", "Session", f"{base}/session", "state", ("idle", "active", "muted"))
    states = get_args(MicrophoneState)
    yield _choice("microphone", "Microphone", f"{base}/health", "microphone", states)


def _model_sensors(topic: str, model: ModelSpec) -> Iterator[_Entity]:
    yield _spoken_only(_number("score", "Latest score", topic, "score"))
    if model.kind == "hearing":
        yield _number("left", "Left ear", topic, "left")
        yield _number("right", "Right ear", topic, "right")
        yield _number("mbstoi", "MBSTOI", topic, "mbstoi", None, digits=2)
        yield _number("hasqi", "HASQI", topic, "hasqi", None, digits=2)
        yield _sensor("method", "Method", topic, "method")


def _trend_sensors(topic: str) -> Iterator[_Entity]:
    yield _choice("direction", "Trend", topic, "direction", get_args(Direction))
    yield _number("recent", "Recent score", topic, "score")
    yield _number("baseline", "Baseline", topic, "baseline")
    yield _number("change", "Change from baseline", topic, "change", digits=1)
    yield _sensor("last_speech", "Last speech", topic, "last_speech", device_class="timestamp")


def _homework_sensors(topic: str) -> Iterator[_Entity]:
    component, key, options = _number("homework", "Homework done", topic, "homework", "%")
    share = "value_json.homework.share_done"  # Null on a rest day.
    percent = _template(f"None if {share} is none else (100 * {share}) | round")
    yield component, key, options | {"value_template": percent, "icon": "mdi:clipboard-check"}


def _task_sensors(topic: str, task: Task) -> Iterator[_Entity]:
    """Of the latest day with speech. They are unknown if that task was not done on it."""
    title, done = task.title(), f"tasks.get('{task}', {{}})"
    if task in SPOKEN_TASKS:
        yield _number(f"{task}-score", f"{title}: Score", topic, f"{done}.get('score')")
    for name, measure in measures_of(task).items():
        field = f"{done}.get('measures', {{}}).get('{name}')"
        component, key, options = _measure(
            f"{task}-{name}", f"{title}: {measure.label}", topic, field, measure
        )
        wanted = measure.verdict or measure.tasks == (task,)
        yield component, key, options | {"enabled_by_default": wanted}


def _spoken_only(entity: _Entity) -> _Entity:
    """Tasks are never pooled. Home Assistant skips a number that renders as nothing."""
    component, key, options = entity
    spoken = f"value_json is not defined or value_json.task in {list(SPOKEN_TASKS)}"
    template = f"{{% if {spoken} %}}{options['value_template']}{{% endif %}}"
    return component, key, options | {"value_template": template}


def _sensor(key: str, name: str, topic: str, field: str, **options: Any) -> _Entity:
    reading = {"state_topic": topic, "value_template": _template(f"value_json.{field}")}
    return "sensor", key, {"name": name} | reading | options


def _number(
    key: str, name: str, topic: str, field: str, unit: str | None = "points", *, digits: int = 0
) -> _Entity:
    options = {"suggested_display_precision": digits, "state_class": "measurement"}
    return _sensor(
        key, name, topic, field, **options, **({"unit_of_measurement": unit} if unit else {})
    )


def _measure(key: str, name: str, topic: str, field: str, measure: Measure) -> _Entity:
    return _number(key, name, topic, field, measure.unit, digits=measure.decimals)


def _choice(key: str, name: str, topic: str, field: str, choices: tuple[str, ...]) -> _Entity:
    return _sensor(key, name, topic, field, device_class="enum", options=choices)


def _template(expression: str) -> str:
    """A null or a cleared topic renders as `None`, which Home Assistant shows as unknown."""
    return f"{{{{ ({expression}) if value_json is defined else None }}}}"


def _escaped(name: str) -> str:
    """Discovery topics allow no dot. Escaping the escape keeps different names different."""
    return re.sub(r"[._]", lambda match: f"_{ord(match[0]):x}", name)
