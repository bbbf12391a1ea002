import json
import re
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import StrictUndefined, Template
from msgspec.structs import replace
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from support.programs import free_port
from support.waiting import wait_for

from voxgauge import Scorer
from voxgauge.measures import TASKS, measures_of
from voxgauge.mqtt.home_assistant import NEEDS_A_BROKER, discovery

SPEECH, HEARING, SECOND = Scorer(models=["clarity", "hearing", "cnn"]).specs.values()


@contextmanager
def hub(port):
    """Stands in for Home Assistant: `latest` holds each topic's last payload."""
    latest = {}
    client = Client(CallbackAPIVersion.VERSION2)
    client.on_message = lambda _, __, m: latest.update({m.topic: m.payload.decode()})
    client.connect("127.0.0.1", port)
    client.subscribe("#", qos=1)
    client.loop_start()
    yield client, latest
    client.disconnect()


def state(entity, latest):
    payload = wait_for(lambda: latest.get(entity["state_topic"]))
    return rendered(entity, value_json=json.loads(payload))


def rendered(entity, **variables):
    return Template(entity["value_template"], undefined=StrictUndefined).render(**variables)


def entities_of(*models):
    return {topic.split("/")[3]: json.loads(c) for topic, c in discovery("test", models).items()}


def available(entity, latest):
    return Template(entity["availability_template"]).render(
        value=latest[entity["availability_topic"]]
    )


@given(st.sets(st.from_regex(r"a[._2e5f-]{0,4}", fullmatch=True), max_size=6))
def test_topics_are_valid_and_no_two_devices_share_an_id(devices):
    configs = [item for device in devices for item in discovery(device, [SPEECH, SECOND]).items()]
    for topic, payload in configs:
        assert re.fullmatch(r"homeassistant/\w+/[\w-]+/[\w-]+/config", topic, re.ASCII)
        assert b"/score/" not in payload
    assert len({json.loads(payload)["unique_id"] for _, payload in configs}) == len(configs)


def test_each_task_shows_its_own_measures_and_no_other_tasks():
    entities = entities_of(SPEECH)
    for task in TASKS:
        day = {"tasks": {task: {"score": 1, "measures": dict.fromkeys(measures_of(task), 7)}}}
        shown = {
            key
            for key, entity in entities.items()
            if entity.get("state_topic", "").endswith("/day")
            and rendered(entity, value_json=day) == "7"
        }
        assert shown == {f"{task}-{name}" for name in measures_of(task)}
    for task, loudness in (("reading", "-20"), ("vowel", "")):
        assert rendered(entities["level"], value_json={"task": task, "level_dbfs": -20}) == loudness


@pytest.mark.parametrize(("share", "shown"), [(0.25, "25.0"), (None, "None")])
def test_homework_is_a_percentage_except_on_a_rest_day(share, shown):
    practice = {"homework": {"share_done": share}}
    assert rendered(entities_of(SPEECH)["homework"], value_json=practice) == shown


def test_a_rig_has_ears_and_no_homework_whatever_its_model_is_called():
    keys = entities_of(replace(HEARING, name="mine")).keys()
    assert {"score", "left", "right"} <= keys and not keys & {"homework", "pitch", "direction"}
    assert {"score", "left-hearing", "homework"} <= entities_of(HEARING, SPEECH).keys()


def test_an_erased_topic_reads_as_unknown():
    sensors = [each for each in entities_of(SPEECH, HEARING).values() if "state_topic" in each]
    assert {rendered(each) for each in sensors} == {"None"}


def test_it_says_at_the_start_that_it_needs_a_broker_within_reach(run_voxgauge):
    flags = ("--input=-", "--rate=16000", "--no-dashboard", f"--listen=127.0.0.1:{free_port()}")
    assert NEEDS_A_BROKER in run_voxgauge("run", *flags, "--home-assistant").stderr


def test_entities_work_and_return_after_either_side_restarts(mosquitto, start_voxgauge):
    topics = set(discovery("test", [SPEECH]))
    arguments = ("--id", "test", "--broker", mosquitto.url, "--input", "-", "--rate", 16_000)
    monitor = start_voxgauge("run", *arguments, "--home-assistant")
    with hub(mosquitto.port) as (client, latest):
        wait_for(lambda: topics <= latest.keys())
        entities = {topic.split("/")[3]: json.loads(latest[topic]) for topic in topics}
        for key, payload, sensor, wanted in (
            ("mute", "payload_on", "mute", "ON"),
            ("mute", "payload_off", "mute", "OFF"),
            ("start", "payload_press", "session", "active"),
            ("stop", "payload_press", "session", "idle"),
        ):
            client.publish(entities[key]["command_topic"], entities[key][payload], qos=1)
            wait_for(lambda s=sensor, w=wanted: state(entities[s], latest) == w)
        for entity in entities.values():
            assert available(entity, latest) == "online"
            if entity.get("state_topic", "").endswith(("session", "health", "trend")):
                value = state(entity, latest)
                assert value in entity.get("options", ["None", "OFF"])
        latest.clear()
        client.publish("homeassistant/status", "online")
        wait_for(lambda: topics | {"voxgauge/test/trend"} <= latest.keys())
    mosquitto.stop()
    mosquitto.start()
    with hub(mosquitto.port) as (_, latest):
        wait_for(lambda: topics <= latest.keys())
        assert available(entities["mute"], latest) == "online"
        monitor.terminate()
        wait_for(lambda: available(entities["mute"], latest) == "offline")
