import signal

import pytest
from support.programs import accepts, free_port
from support.subscriber import Subscriber
from support.waiting import wait_for

from voxgauge import SettingsError
from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.embedded import embedded_broker
from voxgauge.mqtt.link import Link
from voxgauge.system.wakeup import Wakeup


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


@pytest.mark.parametrize(
    ("login", "admitted"),
    [
        (Login("me", "sécret"), True),
        (Login("me", "x"), False),
        (Login("x", "sécret"), False),
        (None, False),
    ],
)
def test_a_password_keeps_others_out(login, admitted):
    address = Address("mqtt", "127.0.0.1", free_port())
    with embedded_broker(address, Login("me", "sécret")):
        link = Link(address, Wakeup(), prefix="test", client_id="test", login=login)
        link.open()
        assert link.connected == admitted
        link.close("stopped")


@pytest.mark.parametrize("login", [None, Login("me"), Login("me", "")])
def test_it_leaves_loopback_only_with_a_password(login):
    address = Address("mqtt", "0.0.0.0", free_port())
    with pytest.raises(SettingsError, match="needs a username"), embedded_broker(address, login):
        pass


def test_a_port_in_use_is_named(mosquitto):
    address = Address.parse(mosquitto.url)
    with pytest.raises(SettingsError, match="already in use"), embedded_broker(address, None):
        pass
