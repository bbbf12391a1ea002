"""The broker of deploy/fleet, and messages as a device would send them."""

import getpass
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from support.programs import accepts, free_port, program
from support.records import summary, time_at
from support.waiting import wait_for
from voxgauge.fleet.reports import read_report
from voxgauge.fleet.topics import parse_topic

DEPLOY = Path(__file__).parents[2] / "deploy/fleet"


class FleetBroker:
    """The shipped configuration, with only its folders and its listener's address changed."""

    def __init__(self, folder):
        program("openssl")
        self.private, self.port = folder / "private", free_port()
        self.url, self.ca_file = f"mqtts://127.0.0.1:{self.port}", self.private / "ca.pem"
        self.manage("init", "127.0.0.1").check_returncode()
        text = (DEPLOY / "mosquitto.conf").read_text()
        for shipped, here in {
            "/mosquitto/private": self.private / "broker",
            "/mosquitto/data": folder,
            "listener 8883": f"listener {self.port} 127.0.0.1",
        }.items():
            text = text.replace(shipped, str(here))
        self._config = folder / "fleet.conf"
        self._config.write_text(f"user {getpass.getuser()}\n{text}")

    def manage(self, *arguments):
        command = [sys.executable, DEPLOY / "manage.py", "--folder", self.private, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    def password_file(self, name):
        return self.private / "accounts" / name

    def flags(self, name):
        login = ("--username", name, "--password-file", self.password_file(name))
        return ("--broker", self.url, "--ca-file", self.ca_file, *login)

    def start(self):
        command = [program("mosquitto"), "-c", self._config]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: accepts(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


def summary_message(name, seq, store="a", /, **fields):
    """Its topic and payload. Its id is the store's name and then `seq`."""
    message = msgspec.to_builtins(summary(f"{store}{seq}", start=time_at(60 * seq), seq=seq))
    message |= {"device": name, **fields}
    return f"voxgauge/{name}/summary/{message['model']}", msgspec.json.encode(message)


def removal_message(name, seq, revision=1):
    fields = {"id": f"a{seq}", "seq": seq, "revision": revision}
    return state_message(name, "removed", **fields)


def state_message(name, kind="health", /, **fields):
    usual = {"outbox_depth": 0} if kind == "health" else {"model": "cnn"}
    message = {"schema": 1, "device": name, "time": datetime.now(UTC), **usual, **fields}
    return f"voxgauge/{name}/{kind}", msgspec.json.encode(message)


def reports(*messages, retained=False):
    return [read_report(parse_topic(topic), data, retained=retained) for topic, data in messages]
