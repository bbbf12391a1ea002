"""While `voxgauge demo` runs, start a five-second session and print its summary."""

import json

from paho.mqtt import publish, subscribe

BROKER = {"hostname": "127.0.0.1", "port": 18830}
DEVICE = "voxgauge/demo"

command = {"action": "start", "label": "trial 1", "duration_s": 5}
publish.single(f"{DEVICE}/command", json.dumps(command), qos=1, **BROKER)


def on_message(client, _, message):
    summary = json.loads(message.payload)
    if summary["kind"] == "session":
        print(summary["label"], summary["score"], summary["severity"] or summary["reason"])
        client.disconnect()


subscribe.callback(on_message, f"{DEVICE}/summary/+", qos=1, **BROKER)
