"""`voxgauge collect` as a process, between a real Mosquitto and a real PostgreSQL."""

import json
import shutil
from contextlib import closing

import psycopg
import pytest
import soundfile
from paho.mqtt.client import Client
from paho.mqtt.publish import multiple
from support.fleet import FleetBroker, state_message, summary_message
from support.mosquitto import Mosquitto
from support.postgres import query
from support.subscriber import Subscriber
from support.waiting import wait_for

from voxgauge.fleet.settings import load_collector_settings
from voxgauge.fleet.subscription import Subscription
from voxgauge.recordings import list_recordings, remove_recordings


@pytest.fixture
def collect(start_voxgauge, url):
    def start(*flags):
        collector = start_voxgauge("collect", "--database", url, *flags)
        wait_for(lambda: "collecting from" in collector.log())
        return collector

    return start


def publish(port, *messages, retain=False):
    multiple([(*each, 1, retain) for each in messages], hostname="127.0.0.1", port=port)


def wait_for_rows(url, expected):
    rows = "SELECT device, seq FROM voxgauge.summaries ORDER BY device, generation, seq"
    wait_for(lambda: query(url, rows) == expected)


def test_nothing_is_acknowledged_before_its_commit(collect, mosquitto, url):
    collector = collect("--broker", mosquitto.url)
    with psycopg.connect(url) as blocker:
        blocker.execute("LOCK voxgauge.summaries")
        publish(mosquitto.port, summary_message("d", 1))
        wait_for(lambda: query(url, "SELECT 1 FROM pg_locks WHERE NOT granted"))
        collector.kill()
        collector.wait()
    publish(mosquitto.port, *(summary_message("d", seq) for seq in range(2, 101)))
    assert query(url, "SELECT 1 FROM voxgauge.summaries") == []
    collector = collect("--broker", mosquitto.url)
    wait_for_rows(url, [("d", seq) for seq in range(1, 101)])
    collector.terminate()
    assert collector.wait() == 0


def test_it_outlives_bad_messages_the_database_and_the_broker(collect, mosquitto, postgres, url):
    collector = collect("--broker", mosquitto.url)
    spoofed = summary_message("test", 1, device="other")
    junk = [("voxgauge/test/summary/cnn", b"{"), ("voxgauge/a b/health", b"{}"), spoofed]
    publish(mosquitto.port, *junk * 30, summary_message("test", 1))
    wait_for_rows(url, [("test", 1)])
    assert query(url, "SELECT device, refused FROM voxgauge.devices") == [("test", 60)]

    postgres.stop()
    publish(mosquitto.port, summary_message("test", 2))
    wait_for(lambda: "warning: database" in collector.log())
    postgres.start()
    wait_for_rows(url, [("test", 1), ("test", 2)])

    mosquitto.stop()
    mosquitto.start()
    with Subscriber(mosquitto.port) as device:
        publish(mosquitto.port, state_message("test", last_seq=3), retain=True)
        asked = wait_for(lambda: [data for topic, data, _ in device.received if topic == "command"])
    assert json.loads(asked[0]) == {"action": "resend", "from_seq": 3}
    assert "Traceback" not in collector.log()


def test_copies_split_a_fleet(collect, mosquitto, postgres, url, tmp_path):
    other = postgres.new_database()
    collect("--broker", mosquitto.url, "--topic", "voxgauge/a", "--topic", "voxgauge/b/#")
    collect("--broker", mosquitto.url, "--topic", "north/voxgauge/+", "--database", other)
    publish(mosquitto.port, *(summary_message(name, 1) for name in "cab"))
    bridge = f"""allow_anonymous true
connection hub
address 127.0.0.1:{mosquitto.port}
topic voxgauge/+/summary/+ out 1 "" north/
topic voxgauge/+/command in 1 "" north/"""
    (tmp_path / "north").mkdir()
    with Mosquitto(tmp_path / "north", [bridge]) as north, Subscriber(north.port, "a") as device:
        publish(north.port, summary_message("a", 2), retain=True)
        wait_for(lambda: device.messages("command", from_seq=1))
    wait_for_rows(url, [("a", 1), ("b", 1)])
    wait_for_rows(other, [("north/a", 2)])


def test_a_packet_holds_at_most_eight_filters(mosquitto, monkeypatch):
    sizes, subscribe = [], Client.subscribe

    def counting(client, filters):
        sizes.append(len(filters))
        return subscribe(client, filters)

    monkeypatch.setattr(Client, "subscribe", counting)
    topics = [f"voxgauge/{name}" for name in "abcd"]
    flags = {"broker": mosquitto.url, "database": "postgresql:///unused", "topic": topics}
    with closing(Subscription(load_collector_settings(flags, {}))) as subscription:
        subscription.open()
        publish(mosquitto.port, summary_message("d", 1))
        assert wait_for(subscription.take)[0].topic.startswith("voxgauge/d/summary/")
    assert sizes == [8, 8, 4]


def test_a_session_sheds_the_filters_of_an_earlier_run(collect, mosquitto, url):
    flags = ("--broker", mosquitto.url, "--client-id", "same")
    collect(*flags).kill()
    collect(*flags, "--topic", "voxgauge/a")
    publish(mosquitto.port, summary_message("b", 1))
    wait_for_rows(url, [("b", 1)])
    publish(mosquitto.port, summary_message("b", 2), summary_message("a", 1))
    wait_for_rows(url, [("a", 1), ("b", 1)])


def test_a_wrong_password_is_named_and_not_shown(start_voxgauge, postgres, url, tmp_path):
    secret = {"PGPASSWORD": "hunter2"}
    with FleetBroker(tmp_path) as broker:
        (wrong := tmp_path / "wrong").write_text("hunter2")
        flags = ("collect", *broker.flags("_collector"), "--password-file", wrong, "--database")
        for database, cause in [
            (postgres.url(user="nobody"), "password authentication failed"),
            (url, "refused the connection (Not authorized)"),
        ]:
            collector = start_voxgauge(*flags, database, environment=secret)
            wait_for(lambda: cause in collector.log())  # noqa: B023
            assert "hunter2" not in collector.log()


def test_a_real_monitor_through_the_shipped_broker(
    collect, start_voxgauge, run_voxgauge, speech_file, url, tmp_path
):
    broker, state = FleetBroker(tmp_path), tmp_path / "device"
    broker.manage("add", "kitchen")
    run = ("run", "--id=kitchen", "--model=cnn", "--state-dir", state, *broker.flags("kitchen"))
    file = ("--input", speech_file, "--fast", "--recorded-at")
    with broker:
        # The broker acknowledges this one, with nobody to hand it to.
        assert run_voxgauge(*run, *file, "2025-03-01T09:00Z").returncode == 0
        collect(*broker.flags("_collector"))
        soundfile.write(other := tmp_path / "other.flac", *soundfile.read(speech_file))
        assert run_voxgauge(*run, "--input", other, *file[2:], "2025-03-02T09:00Z").returncode == 0
        # It may have been asked just as it stopped. Skip the wait for the next try.
        wait_for(lambda: query(url, "SELECT 1 FROM voxgauge.summaries WHERE seq = 2"))
        query(url, "UPDATE voxgauge.devices SET ask_after = NULL")
        monitor = start_voxgauge(*run, "--input=-", "--rate=16000")
        wait_for_rows(url, [("kitchen", 1), ("kitchen", 2)])
        remove_recordings(state, [list_recordings(state)[1].id])
        wait_for_rows(url, [("kitchen", 1)])
        monitor.communicate()

        shutil.rmtree(state)
        assert run_voxgauge(*run, *file, "2025-03-03T09:00Z").returncode == 0
        wait_for_rows(url, [("kitchen", 1), ("kitchen", 1)])
        state = "SELECT status, gaps, refused, trend->>'direction' FROM voxgauge.devices"
        wait_for(lambda: query(url, state) == [("stopped", [], 0, "insufficient_data")])
    rows = query(url, "SELECT start_time, score FROM voxgauge.summaries ORDER BY 1")
    assert [time.day for time, _ in rows] == [1, 3]
    assert len({score for _, score in rows}) == 1


def test_a_real_monitor_shows_a_lost_last_summary_and_what_was_erased(
    collect, start_voxgauge, run_voxgauge, mosquitto, speech_file, url
):
    run = ("run", "--id=test", "--model=cnn", "--broker", mosquitto.url)
    file = ("--input", speech_file, "--fast", "--recorded-at")
    assert run_voxgauge(*run, *file, "2025-03-01T09:00Z").returncode == 0
    assert run_voxgauge("erase", "--yes").returncode == 0
    assert run_voxgauge(*run, *file, "2025-03-02T09:00Z").returncode == 0
    collect("--broker", mosquitto.url)
    wait_for(lambda: query(url, "SELECT gaps FROM voxgauge.devices") == [([[2, 2]],)])
    start_voxgauge(*run, "--input=-", "--rate=16000")
    wait_for_rows(url, [("test", 2)])
    assert query(url, "SELECT gaps FROM voxgauge.devices") == [([],)]
