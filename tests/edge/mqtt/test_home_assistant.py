import json
import re
from contextlib import contextmanager

from hypothesis import given
from hypothesis import strategies as st
from jinja2 import StrictUndefined, Template
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from support.waiting import wait_for

from voxgauge import Scorer
from voxgauge.mqtt.home_assistant import discovery

(MODEL,) = Scorer().specs.values()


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
    template = Template(entity["value_template"], undefined=StrictUndefined)
    return template.render(value_json=json.loads(payload))


def available(entity, latest):
    return Template(entity["availability_template"]).render(
        value=latest[entity["availability_topic"]]
    )


@given(st.sets(st.from_regex(r"a[._2e5f-]{0,4}", fullmatch=True), max_size=6))
def test_topics_are_valid_and_no_two_devices_share_an_id(devices):
    configs = [item for device in devices for item in discovery(device, MODEL).items()]
    for topic, payload in configs:
        assert re.fullmatch(r"homeassistant/\w+/[\w-]+/[\w-]+/config", topic, re.ASCII)
        assert b"/score/" not in payload
    assert len({json.loads(payload)["unique_id"] for _, payload in configs}) == len(configs)


def test_entities_work_and_return_after_either_side_restarts(mosquitto, start_voxgauge):
    topics = set(discovery("test", MODEL))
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
            if entity.get("state_topic"):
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
