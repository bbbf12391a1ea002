import signal
import socket
from contextlib import ExitStack
from queue import SimpleQueue

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions
from support.programs import accepts, free_port
from support.subscriber import Subscriber
from support.waiting import wait_for

from voxgauge import SettingsError
from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.embedded import embedded_broker
from voxgauge.mqtt.embedded.broker import MOST_CLIENTS
from voxgauge.mqtt.embedded.retained import MOST_BYTES

V3, V5 = MQTTProtocolVersion.MQTTv311, MQTTProtocolVersion.MQTTv5
LOGIN = Login("me", "sécret")
CONNECT = b"\x10\x0c\0\x04MQTT\x04\x02\0\0\0\0"
ACCEPTED = b"\x20\x02\0\0"


class Peer:
    """A paho client that notes what the broker tells it."""

    def __init__(self, port, version, *, login=None, client_id="", will=None):
        self.messages, self._answers = [], SimpleQueue()
        self.client = client = Client(
            CallbackAPIVersion.VERSION2, client_id, protocol=version, reconnect_on_failure=False
        )
        client.on_connect = lambda *told: self._answers.put(told[3])
        client.on_subscribe = client.on_publish = client.on_unsubscribe = client.on_connect
        client.on_message = lambda _, __, message: self.messages.append(message)
        if login:
            client.username_pw_set(*login)
        if will:
            client.will_set(*will)
        client.connect("127.0.0.1", port)
        client.loop_start()
        self.verdict = str(self._answers.get(timeout=10))

    def ask(self, action, *arguments, **options):
        getattr(self.client, action)(*arguments, **options)
        return self._answers.get(timeout=10)

    def heard(self):
        """All that the broker has routed so far, since it answers in order."""
        self.ask("unsubscribe", "nothing")
        messages, self.messages = self.messages, []
        return [(each.topic, each.payload, each.retain) for each in messages]


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(login=None):
            port = free_port()
            stack.enter_context(embedded_broker(Address("mqtt", "127.0.0.1", port), login))
            return port

        yield start


@pytest.fixture(params=["embedded", "mosquitto"])
def either_broker(request, serve):
    """What holds on Mosquitto too is how MQTT is meant to behave."""
    return serve() if request.param == "embedded" else request.getfixturevalue("mosquitto").port


def raw_client(port, first_bytes=CONNECT):
    connection = socket.create_connection(("127.0.0.1", port), timeout=10)
    connection.sendall(first_bytes)
    return connection


def test_the_demo_serves_a_subscriber_and_ignores_the_users_settings(start_voxgauge, tmp_path):
    port = free_port()
    demo = start_voxgauge(
        "demo", "--listen", f"127.0.0.1:{port}", environment={"VOXGAUGE_MODEL": "absent"}
    )
    wait_for(lambda: accepts(port))
    with Subscriber(port, "demo") as subscriber:
        subscriber.wait_status("online")
        subscriber.wait("score", device="demo")
        assert subscriber.command(1, "start")["state"] == "active"
        demo.send_signal(signal.SIGTERM)
        assert demo.wait(30) == 0
        subscriber.wait_status("stopped")
        subscriber.wait("summary", kind="session")
    assert "synthetic" in demo.log()
    assert f"mosquitto_sub -h 127.0.0.1 -p {port}" in demo.log()
    assert "Traceback" not in demo.log()
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize("version", [V3, V5])
def test_a_password_keeps_others_out(serve, version):
    port = serve(LOGIN)
    assert Peer(port, version, login=("me", "sécret")).verdict == "Success"
    for login in (("me", "x"), ("x", "sécret"), None):
        assert Peer(port, version, login=login).verdict == "Bad user name or password"


@pytest.mark.parametrize("login", [None, Login("me"), Login("me", "")])
def test_it_leaves_loopback_only_with_a_password(login):
    address = Address("mqtt", "0.0.0.0", free_port())
    with pytest.raises(SettingsError, match="needs a username"), embedded_broker(address, login):
        pass


def test_a_port_in_use_is_named(mosquitto):
    address = Address.parse(mosquitto.url)
    with pytest.raises(SettingsError, match="already in use"), embedded_broker(address, None):
        pass


@pytest.mark.parametrize(("sending", "reading"), [(V3, V5), (V5, V3)])
def test_a_subscriber_gets_what_it_asked_for_and_no_more(either_broker, sending, reading):
    sender = Peer(either_broker, sending, will=("a/status", "offline", 1, True))
    Peer(either_broker, reading).ask("subscribe", "#")
    for topic, payload in (("a/1", "x"), ("a/2", "y"), ("b", "secret"), ("a/2", "")):
        sender.ask("publish", topic, payload, qos=1, retain=True)
    reader = Peer(either_broker, reading)
    assert reader.heard() == []
    reader.ask("subscribe", "a/+", qos=1)
    assert reader.heard() == [("a/1", b"x", True)]
    for topic, qos in (("a/0", 0), ("b", 1), ("a/1/deeper", 1), ("a/2", 2)):
        sender.ask("publish", topic, "live", qos=qos, retain=True)
    assert reader.heard() == [("a/0", b"live", False), ("a/2", b"live", False)]
    sender.client.socket().shutdown(socket.SHUT_RDWR)
    assert wait_for(reader.heard) == [("a/status", b"offline", False)]
    reader.ask("unsubscribe", "a/+")
    reader.ask("publish", "a/1", "unheard", qos=1)
    assert reader.heard() == []


def test_mqtt_5_options_and_properties_are_honoured(either_broker):
    sender, reader = Peer(either_broker, V5), Peer(either_broker, V5)
    sender.ask("publish", "a", "old", qos=1, retain=True)
    numbered, described = Properties(PacketTypes.SUBSCRIBE), Properties(PacketTypes.PUBLISH)
    numbered.SubscriptionIdentifier, described.ResponseTopic = 300, "reply"
    options = SubscribeOptions(qos=1, noLocal=True, retainAsPublished=True, retainHandling=2)
    reader.ask("subscribe", "a", options=options, properties=numbered)
    reader.ask("publish", "a", "own", qos=1)
    sender.ask("publish", "a", "new", qos=1, retain=True, properties=described)
    (message,) = wait_for(lambda: reader.messages)
    assert (message.payload, message.retain) == (b"new", True)
    assert message.properties.json() == {"ResponseTopic": "reply", "SubscriptionIdentifier": [300]}


def test_only_a_client_that_logs_in_can_take_over_an_id(serve):
    port = serve(LOGIN)
    first = Peer(port, V5, login=("me", "sécret"), client_id="one")
    assert Peer(port, V5, client_id="one").verdict == "Bad user name or password"
    assert first.heard() == []
    reasons = SimpleQueue()
    first.client.on_disconnect = lambda *told: reasons.put(told[3])
    assert Peer(port, V3, login=("me", "sécret"), client_id="one").verdict == "Success"
    assert reasons.get(timeout=10) == "Session taken over"


def test_refused_and_silent_connections_keep_nobody_out(serve, caplog):
    port = serve(LOGIN)
    with ExitStack() as stack:
        for _ in range(70):
            assert Peer(port, V5, login=("me", "wrong")).verdict == "Bad user name or password"
            stack.enter_context(raw_client(port, b""))
        assert Peer(port, V5, login=("me", "sécret")).verdict == "Success"
    assert [message.split("127.0.0.1 ")[1] for message in caplog.messages] == [
        "gave a wrong username or password",
        "never logged in",
    ]


def test_a_full_broker_says_so_until_a_client_leaves(serve):
    port = serve()
    with ExitStack() as stack:
        for _ in range(MOST_CLIENTS):
            last = stack.enter_context(raw_client(port))
            assert last.recv(4) == ACCEPTED
        assert Peer(port, V5).verdict == "Quota exceeded"
        assert Peer(port, V3).verdict == "Server unavailable"
        last.close()
        wait_for(lambda: Peer(port, V5).verdict == "Success")


@pytest.mark.parametrize(
    ("first_bytes", "answer", "cause"),
    [
        (b"\x16\x03\x01", b"", "TLS"),
        (b"GET /mqtt HTTP/1.1", b"", "WebSockets"),
        (CONNECT.replace(b"MQTT\x04", b"MQTT\x06"), b"\x20\x02\0\x01", "neither MQTT 3.1.1 nor 5"),
    ],
)
def test_another_protocol_is_refused_at_once(serve, caplog, first_bytes, answer, cause):
    with raw_client(serve(), first_bytes) as connection:
        assert connection.recv(100) == answer
    assert cause in caplog.text


def test_others_retained_messages_are_bounded_and_leave_room_for_ours(serve):
    peer, payload = Peer(serve(), V5), bytes(MOST_BYTES // 10)
    answers = [peer.ask("publish", f"other/{n}", payload, qos=1, retain=True) for n in range(20)]
    assert [str(each) for each in answers] == 9 * ["Success"] + 11 * ["Quota exceeded"]
    assert peer.ask("publish", "voxgauge/a/trend", payload, qos=1, retain=True) == "Success"
    peer.ask("subscribe", "#")
    assert len(peer.heard()) == 10


def test_a_subscriber_that_stops_reading_is_dropped_and_the_others_go_on(serve, caplog):
    port = serve()
    with raw_client(port, CONNECT + b"\x82\x06\0\x01\0\x01#\0") as stuck:
        assert stuck.recv(9, socket.MSG_WAITALL).startswith(ACCEPTED)
        peer = Peer(port, V3)
        peer.ask("subscribe", "small")
        for _ in range(100):
            peer.ask("publish", "large", bytes(200_000), qos=1)
        peer.ask("publish", "small", "x", qos=1)
        assert peer.heard() == [("small", b"x", False)]
        assert "does not read its messages" in caplog.text


def test_damaged_packets_end_only_their_own_connection(serve, caplog):
    port = serve()
    connect_v5 = b"\x10\x0d\0\x04MQTT\x05\x02\0\0\0\0\0"
    packets = st.tuples(
        st.sampled_from(b"\x10\x30\x33\x36\x62\x82\xa2\xe0"), st.binary(max_size=20)
    )

    @given(st.sampled_from([b"", CONNECT, connect_v5]), st.sampled_from([b"", b"\0\x01a"]), packets)
    def send(opening, topic, packet):
        kind, body = packet[0], topic + packet[1]
        with raw_client(port, opening + bytes([kind, len(body)]) + body) as connection:
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(1000):
                pass

    send()
    assert Peer(port, V5).verdict == "Success"
    assert {record.levelname for record in caplog.records} == {"WARNING"}
