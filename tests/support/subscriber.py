import json
import threading
import time
from importlib.resources import files

import jsonschema
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from support.waiting import wait_for

SCHEMA = json.loads((files("voxgauge") / "messages.schema.json").read_text())


class Subscriber:
    """Watches one device, and holds every message that it hands out to the shipped schema."""

    def __init__(self, port, device="test", login=None):
        self._prefix = f"voxgauge/{device}/"
        self.received = []  # (topic below the device, payload, arrival on the monotonic clock)
        subscribed = threading.Event()
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if login:
            client.username_pw_set(*login)
        client.on_connect = lambda *_: client.subscribe(self._prefix + "#", qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: self.received.append(
            (message.topic.removeprefix(self._prefix), message.payload, time.monotonic())
        )
        client.connect("127.0.0.1", port)
        client.loop_start()
        assert subscribed.wait(10)

    def messages(self, kind, /, **fields):
        payloads = [data for topic, data, _ in list(self.received) if topic.split("/")[0] == kind]
        payloads = [payload for payload in payloads if payload]  # An empty one clears its topic.
        if kind == "status":
            return [payload.decode() for payload in payloads]
        found = [each for each in map(json.loads, payloads) if fields.items() <= each.items()]
        validator = jsonschema.Draft202012Validator(SCHEMA["$defs"][kind])
        for message in found:
            validator.validate(message)
        return found

    def wait(self, kind, /, **fields):
        return wait_for(lambda: self.messages(kind, **fields))[-1]

    def wait_status(self, status):
        wait_for(lambda: self.messages("status")[-1:] == [status])

    def send(self, payload, retain=False):
        self._client.publish(self._prefix + "command", payload, 1, retain).wait_for_publish(10)

    def command(self, id, action, **fields):
        """Send a command and return its answer."""
        self.send(json.dumps({"id": id, "action": action, **fields}))
        return self.wait("session", id=id)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.disconnect()
