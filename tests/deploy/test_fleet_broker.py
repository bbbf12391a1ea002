"""The shipped Mosquitto configuration and manage.py, on a real broker."""

import signal
import ssl
import stat
from contextlib import ExitStack, suppress

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from support.fleet import FleetBroker
from support.waiting import wait_for

from voxgauge.messages import TOPICS
from voxgauge.models.bundle import Bundle
from voxgauge.mqtt.address import tls_context
from voxgauge.mqtt.home_assistant import BIRTH_TOPIC, discovery

COLLECTED = ("status", "summary/cnn", "removed", "trend", "health")
LEAVES = ("status", *(topic.leaf("cnn") for topic in TOPICS.values()))
# Names that begin alike, and that discovery must escape.
DEVICES = ("ann", "ann.b", "ann_b", "annex")


class Peer:
    """Logs in, and asks for everything."""

    def __init__(self, broker, name, *, client_id=None, password=None, will=None):
        self.topics, self.answers, self.drops, subscribed = [], [], [], []
        self.client = client = Client(CallbackAPIVersion.VERSION2, client_id or f"voxgauge-{name}")
        if name:
            client.username_pw_set(name, password or broker.password_file(name).read_text())
        if will:
            client.will_set(will, "offline", 1, retain=True)
        client.tls_set_context(tls_context(broker.ca_file, None, None))
        client.on_connect = lambda _, __, ___, reason, ____: self.answers.append(str(reason))
        client.on_disconnect = lambda *_: self.drops.append(True)
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.on_message = lambda _, __, message: self.topics.append(message.topic)
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        if wait_for(lambda: self.answers)[0] == "Success":
            client.subscribe([(each, 1) for each in ("#", "$SYS/#")])
            wait_for(lambda: subscribed)

    def send(self, topics, retain=False):
        for info in [self.client.publish(topic, "x", 1, retain) for topic in topics]:
            info.wait_for_publish(30)

    def heard(self):
        """An acknowledgement comes after everything that the broker had for this peer."""
        self.send(["nowhere"])
        return set(self.topics)


@pytest.fixture
def broker(tmp_path):
    broker = FleetBroker(tmp_path)
    broker.manage("add", *DEVICES, "--role", "home-assistant-device").check_returncode()
    broker.manage("add", "annex", "--role", "device").check_returncode()
    broker.manage("add", "_nurse", "--role", "operator").check_returncode()
    with broker:
        yield broker


@pytest.fixture
def peer(broker):
    with ExitStack() as stack:

        def connect(name, **options):
            made = Peer(broker, name, **options)
            stack.callback(made.client.disconnect)
            return made

        yield connect


@pytest.fixture(scope="module")
def topics():
    """Each device's own, and its discovery topics."""
    spec = Bundle.find("cnn").spec
    own = {name: {f"voxgauge/{name}/{leaf}" for leaf in LEAVES} for name in DEVICES}
    found = {name: set(discovery(name, [spec])) for name in DEVICES}
    commands = {f"voxgauge/{name}/command" for name in DEVICES}
    return own, found, commands.union(*own.values(), *found.values(), [BIRTH_TOPIC])


def test_a_device_writes_only_its_own_topics(peer, topics):
    own, found, everything = topics
    nurse = peer("_nurse")
    for name in DEVICES:
        nurse.topics.clear()
        peer(name).send(everything)
        assert nurse.heard() == own[name] | (found[name] if name != "annex" else set())


def test_a_device_reads_only_its_own_commands(peer, topics):
    devices = {name: peer(name) for name in DEVICES}
    for each in (peer("_nurse"), *devices.values()):
        each.send(topics[2], retain=True)
    for name in DEVICES:
        allowed = {f"voxgauge/{name}/command"} | ({BIRTH_TOPIC} if name != "annex" else set())
        assert devices[name].heard() == allowed
        assert peer(name).heard() == allowed  # From what is retained.


def test_a_collector_hears_no_live_scores_and_cannot_speak_for_a_device(peer, topics):
    own, _, everything = topics
    nurse, collector = peer("_nurse"), peer("_collector")
    collector.send(everything)
    assert nurse.heard() == {f"voxgauge/{name}/command" for name in DEVICES}
    peer("ann").send(own["ann"])
    assert collector.heard() == {f"voxgauge/ann/{leaf}" for leaf in COLLECTED}


def test_a_client_id_takes_nobodys_connection(peer):
    victims = peer("ann"), peer("_collector")
    for client_id in ("ann", "voxgauge-ann", "_collector", "voxgauge-_collector"):
        peer("annex", client_id=client_id).client.disconnect()
        peer("ann", client_id=client_id, password="wrong").client.disconnect()
    for victim in victims:
        assert (victim.heard(), victim.drops) == (set(), [])


def test_a_will_cannot_speak_for_another_device(peer):
    nurse = peer("_nurse")
    for will in ("voxgauge/ann/status", "voxgauge/annex/status"):
        doomed = peer("annex", will=will)
        doomed.client.reconnect_delay_set(60)
        peer("annex").client.disconnect()  # Takes its connection, which sends the will.
        doomed.client.disconnect()
    assert nurse.heard() == {"voxgauge/annex/status"}


def test_it_needs_tls_and_a_password(broker, peer):
    assert peer(None).answers[0] == peer("ann", password="wrong").answers[0] == "Not authorized"
    plain = Client(CallbackAPIVersion.VERSION2)
    plain.username_pw_set("ann", broker.password_file("ann").read_text())
    with suppress(OSError):
        plain.connect("127.0.0.1", broker.port)
        wait_for(plain.loop)
    assert not plain.is_connected()


def test_a_removed_device_is_thrown_out_at_a_reload(broker, peer):
    password, ann, annex = broker.password_file("ann").read_text(), peer("ann"), peer("annex")
    broker.manage("remove", "ann").check_returncode()
    broker.process.send_signal(signal.SIGHUP)
    wait_for(lambda: ann.drops)
    assert peer("ann", password=password).answers[0] == "Not authorized"
    assert (annex.heard(), annex.drops) == (set(), [])


def test_running_it_again_keeps_the_authority_the_passwords_and_the_roles(broker, peer):
    def secrets():
        files = [path for path in broker.private.rglob("*") if path.is_file()]
        return {path: path.read_bytes() for path in files if path.stem != "server"}

    before = secrets()
    broker.manage("init", "hub.example.org", "127.0.0.1").check_returncode()
    broker.manage("add", "ann").check_returncode()
    assert secrets() == before
    assert stat.S_IMODE(broker.private.stat().st_mode) == 0o700
    broker.stop()
    broker.start()
    # Python 3.13 checks certificates this strictly by default.
    strict = tls_context(broker.ca_file, None, None)
    strict.verify_flags |= ssl.VERIFY_X509_STRICT
    client = Client(CallbackAPIVersion.VERSION2)
    client.tls_set_context(strict)
    client.connect("127.0.0.1", broker.port)
    names = client.socket().getpeercert()["subjectAltName"]
    client.disconnect()
    assert {name for _, name in names} == {"hub.example.org", "127.0.0.1", "mosquitto"}


def test_a_mistake_gets_one_line_and_changes_nothing(broker):
    rules = (broker.private / "broker/acl").read_text()
    for arguments, cause in [
        (("add", "new", "a/+"), "no device id"),
        (("add", "a\ntopic #"), "no device id"),
        (("add", "_collector", "--role", "device"), "no device id"),
        (("add", "ann", "--role", "operator"), "begin this role's names with _"),
        (("remove", "ann", "absent"), "no account 'absent'"),
        (("init", "mqtts://hub"), "not a host's name"),
    ]:
        (line,) = broker.manage(*arguments).stderr.splitlines()
        assert cause in line
    assert (broker.private / "broker/acl").read_text() == rules
    assert broker.password_file("ann").exists() and not broker.password_file("new").exists()
