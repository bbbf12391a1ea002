"""Floods of commands, long outages, and two devices on one id."""

import json
from contextlib import closing
from pathlib import Path

from paho.mqtt.client import Client
from support.programs import accepts, free_port
from support.records import MICROPHONE, summary
from support.subscriber import Subscriber
from support.waiting import wait_for

from voxgauge.mqtt import link as links
from voxgauge.mqtt.address import Address
from voxgauge.mqtt.client import LONGEST_BACKOFF_S
from voxgauge.mqtt.inbox import MOST_WAITING_COMMANDS, Inbox
from voxgauge.store import Store
from voxgauge.system.wakeup import Wakeup

JUNK = ("{", b"\xff" * 100, "[" * 4000, '{"action": "start", "duration_s": NaN}', "x" * 5000)


def peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def test_a_flood_of_junk_costs_no_memory_log_or_command(start_monitor, subscriber):
    monitor = start_monitor()
    monitor.speak(5)
    subscriber.wait("score")
    before_mb = peak_mb(monitor)
    subscriber.send(b"x" * 30_000_000)
    for number in range(300):
        subscriber.send(JUNK[number % len(JUNK)])
    assert subscriber.command("a", "start")["state"] == "active"
    assert peak_mb(monitor) < before_mb + 10
    assert 1 <= monitor.log().count("ignored a command") <= 5
    assert subscriber.messages("status") == ["online"]


def test_junk_takes_no_place_in_the_queue():
    inbox = Inbox(Wakeup())
    for payload in (b'{"action": "mute"}', *[b"{"] * 2 * MOST_WAITING_COMMANDS):
        inbox.offer(payload)
    assert [command.action for command in inbox.commands] == ["mute"]


def test_a_malformed_command_is_answered_with_its_cause(start_monitor, subscriber):
    start_monitor()
    answer = subscriber.command("a", "start", duration_s="long")
    assert (answer["state"], answer["error"]) == ("idle", "duration_s: expected a number, got text")
    subscriber.send("start")
    wait_for(lambda: "not a JSON object" in subscriber.messages("session")[-1]["error"])


def test_a_flood_of_valid_commands_does_not_stop_scores(start_monitor, subscriber):
    monitor = start_monitor()
    for number in range(90):
        action = ("start", "stop", "resend")[number % 3]
        subscriber.send(json.dumps({"action": action, "from_seq": 1}))
    subscriber.command("last", "stop")
    monitor.speak(5)
    subscriber.wait("score")
    wait_for(lambda: len({each["id"] for each in subscriber.messages("summary")}) == 30)


def test_a_backlog_drains_in_order_between_live_scores(start_monitor, subscriber, state):
    state.mkdir()
    with closing(Store(state)) as store:
        store.add(map(summary, range(900)), MICROPHONE)
    start_monitor().speak(5)
    wait_for(lambda: [topic for topic, *_ in subscriber.received].count("summary/cnn") == 900)
    assert subscriber.messages("score")
    arrived = [json.loads(data) for topic, data, _ in subscriber.received if "summary" in topic]
    assert [each["seq"] for each in arrived] == list(range(1, 901))


def test_two_devices_on_one_id_are_told_so_and_slow_down(mosquitto, caplog, monkeypatch):
    monkeypatch.setattr(links, "_BRIEF_CONNECTIONS_OF_A_CLASH", 2)
    address = Address.parse(mosquitto.url)
    pair = [links.Link(address, Wakeup(), prefix="test", client_id="same") for _ in range(2)]
    delays = []
    monkeypatch.setattr(Client, "reconnect_delay_set", lambda _, *range_s: delays.append(range_s))
    try:
        for link in pair:
            link.open()
        wait_for(lambda: "another device has the same id" in caplog.text)
        assert set(delays) == {(LONGEST_BACKOFF_S, LONGEST_BACKOFF_S)}
    finally:
        for link in pair:
            link.close("stopped")


def test_the_embedded_broker_does_not_hold_a_huge_command(start_voxgauge):
    port = free_port()
    flags = ("--input=-", "--rate=16000", "--id=test", "--no-dashboard")
    monitor = start_voxgauge("run", *flags, f"--listen=127.0.0.1:{port}")
    wait_for(lambda: accepts(port))
    with Subscriber(port) as subscriber:
        subscriber.wait("health")
        before_mb = peak_mb(monitor)
        subscriber.send(b"x" * 30_000_000)
        assert subscriber.command("a", "start")["state"] == "active"
    assert peak_mb(monitor) < before_mb + 10
