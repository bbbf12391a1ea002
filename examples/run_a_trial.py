"""While `voxgauge demo` runs, start a five-second session and print its summary."""

import json

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

DEVICE = "voxgauge/demo"


def on_connect(client, *_):
    client.subscribe(f"{DEVICE}/summary/+", qos=1)
    command = {"action": "start", "label": "trial 1", "duration_s": 5}
    client.publish(f"{DEVICE}/command", json.dumps(command), qos=1)


def on_message(client, _, message):
    if message.retain:  # The embedded broker may repeat other topics' retained messages.
        return
    summary = json.loads(message.payload)
    if summary["kind"] == "session":
        print(summary["label"], summary["score"], summary["severity"] or summary["reason"])
        client.disconnect()


client = Client(CallbackAPIVersion.VERSION2)
client.on_connect, client.on_message = on_connect, on_message
client.connect("127.0.0.1", 18830)
client.loop_forever()
