"""Home Assistant's MQTT discovery. No entity reads `score`, which would swell its database."""

import re
from collections.abc import Iterator
from typing import Any, get_args

import msgspec

from voxgauge import __version__
from voxgauge.messages import Direction
from voxgauge.models.spec import ModelSpec
from voxgauge.sources import MicrophoneState

_PREFIX = "homeassistant"
BIRTH_TOPIC = f"{_PREFIX}/status"

_Entity = tuple[str, str, dict[str, Any]]  # Its component, key and options.


def discovery(device: str, model: ModelSpec) -> dict[str, bytes]:
    """Each entity's configuration, by its topic."""
    # Discovery topics allow no dot. Escaping the escape keeps different ids different.
    node = "voxgauge_" + re.sub(r"[._]", lambda match: f"_{ord(match[0]):x}", device)
    base = f"voxgauge/{device}"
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
    entities = [*_controls(base), *_summary_sensors(f"{base}/summary/{model.name}")]
    if model.trend:
        entities += _trend_sensors(f"{base}/trend")
    return {
        f"{_PREFIX}/{component}/{node}/{key}/config": msgspec.json.encode(
            shared | options | {"unique_id": f"{node}-{key}"}
        )
        for component, key, options in entities
    }


def _controls(base: str) -> Iterator[_Entity]:
    command = {"command_topic": f"{base}/command"}
    mute = {
        "name": "Mute",
        "icon": "mdi:microphone-off",
        "state_topic": f"{base}/session",
        "value_template": "{{ 'ON' if value_json.state == 'muted' else 'OFF' }}",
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


def _summary_sensors(topic: str) -> Iterator[_Entity]:
    yield _number("score", "Latest score", topic, "score")
    yield _number("level", "Loudness", topic, "level_dbfs", "dBFS")
    yield _number("pitch", "Pitch", topic, "pitch_hz", "Hz")
    yield _number("rate", "Speaking rate", topic, "syllables_per_s", "syllables/s", digits=1)


def _trend_sensors(topic: str) -> Iterator[_Entity]:
    yield _choice("direction", "Trend", topic, "direction", get_args(Direction))
    yield _number("recent", "Recent score", topic, "score")
    yield _number("baseline", "Baseline", topic, "baseline")
    yield _number("change", "Change from baseline", topic, "change", digits=1)
    yield _sensor("last_speech", "Last speech", topic, "last_speech", device_class="timestamp")


def _sensor(key: str, name: str, topic: str, field: str, **options: Any) -> _Entity:
    # A null renders as `None`, which Home Assistant shows as unknown.
    reading = {"state_topic": topic, "value_template": f"{{{{ value_json.{field} }}}}"}
    return "sensor", key, {"name": name} | reading | options


def _number(
    key: str, name: str, topic: str, field: str, unit: str = "points", *, digits: int = 0
) -> _Entity:
    options = {"unit_of_measurement": unit, "suggested_display_precision": digits}
    return _sensor(key, name, topic, field, state_class="measurement", **options)


def _choice(key: str, name: str, topic: str, field: str, choices: tuple[str, ...]) -> _Entity:
    return _sensor(key, name, topic, field, device_class="enum", options=choices)
