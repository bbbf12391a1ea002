"""Play each file through a rig as one trial, and print a CSV row for each.

voxgauge run --model hearing --id rig &
python examples/run_trials.py aid-a.wav aid-b.wav --hearing-loss moderate
"""

import argparse
import csv
import json
import queue
import shlex
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("files", nargs="+", type=Path)
parser.add_argument("--hearing-loss")
parser.add_argument("--id", default="rig")
parser.add_argument("--host", default="127.0.0.1")
parser.add_argument("--port", type=int, default=18830)
parser.add_argument("--player", default="paplay", help="a command that plays a file, and waits")
parser.add_argument("--tail-s", type=float, default=0.5, help="more than the rig's latency")
options = parser.parse_args()

device, inbox = f"voxgauge/{options.id}", queue.Queue()
client = Client(CallbackAPIVersion.VERSION2)
topics = [(f"{device}/session", 1), (f"{device}/summary/hearing", 1)]
client.on_connect = lambda *_: client.subscribe(topics)
for topic, _ in topics:
    client.message_callback_add(topic, lambda _, __, got: inbox.put(json.loads(got.payload)))
client.connect(options.host, options.port)
client.loop_start()


def command(until, **fields):
    """Repeat it until a message has the fields `until`. Its id makes a repeat harmless."""
    fields["id"] = str(uuid.uuid4())
    wanted = until or {"id": fields["id"]}
    for _ in range(10):
        client.publish(f"{device}/command", json.dumps(fields), qos=1)
        with suppress(queue.Empty):
            while not wanted.items() <= (message := inbox.get(timeout=2)).items():
                pass
            if message.get("error"):
                sys.exit(f"{device}: {message['error']}")
            return message
    sys.exit(f"no answer from {device}: see the monitor's log")


columns = ["label", "score", "left", "right", "reason", "hearing_loss"]
table = csv.DictWriter(sys.stdout, columns, extrasaction="ignore", lineterminator="\n")
table.writeheader()
for file in options.files:
    started = command(None, action="start", label=file.stem, hearing_loss=options.hearing_loss)
    subprocess.run([*shlex.split(options.player), file], check=True)
    time.sleep(options.tail_s)
    summary = {"kind": "session", "session": started["session"]}
    table.writerow(command(summary, action="stop", label=file.stem))
client.disconnect()
