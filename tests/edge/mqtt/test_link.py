import subprocess
from contextlib import contextmanager

import pytest
from support.mosquitto import Mosquitto
from support.programs import program

from voxgauge import SettingsError
from voxgauge.mqtt.address import Address, Login, tls_context
from voxgauge.mqtt.link import Link
from voxgauge.system.wakeup import Wakeup

LOGIN = Login("me", "hunter2")
WRONG_LOGIN = Login("me", "hunter3")


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    for name in ("server", "client"):
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
            f" -subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
            f" -keyout {name}.key -out {name}.pem"
        )
        subprocess.run([program("openssl"), *request.split()], cwd=folder, check=True)
    command = [program("mosquitto_passwd"), "-c", "-b", "passwords", "me", LOGIN.password]
    subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def ports(secrets):
    tls = f"certfile {secrets}/server.pem\nkeyfile {secrets}/server.key\n"
    password = f"password_file {secrets}/passwords\n"
    listeners = {
        "tls": tls + password,
        "mutual": f"{tls}{password}cafile {secrets}/client.pem\nrequire_certificate true",
        "ws": f"protocol websockets\n{password}",
        "wss": f"protocol websockets\n{tls}{password}",
    }
    with Mosquitto(secrets, listeners.values()) as broker:
        yield dict(zip(listeners, broker.extra_ports, strict=True))


@contextmanager
def opened(url, login, tls):
    link = Link(Address.parse(url), Wakeup(), prefix="test", client_id="test", login=login, tls=tls)
    link.open()
    try:
        yield link
    finally:
        link.close("stopped")


@pytest.mark.parametrize(
    ("scheme", "port"), [("mqtts", "tls"), ("wss", "wss"), ("mqtts", "mutual")]
)
def test_it_connects_securely(secrets, ports, scheme, port):
    tls = tls_context(secrets / "server.pem", secrets / "client.pem", secrets / "client.key")
    with opened(f"{scheme}://127.0.0.1:{ports[port]}", LOGIN, tls) as link:
        assert link.connected


def test_it_connects_over_plain_websockets(ports):
    with opened(f"ws://127.0.0.1:{ports['ws']}", LOGIN, None) as link:
        assert link.connected


@pytest.mark.parametrize(
    ("url", "port", "authority", "own", "login", "cause"),
    [
        ("mqtts://127.0.0.1", "tls", "client", None, LOGIN, "not trusted (self-signed"),
        ("wss://127.0.0.1", "wss", "client", None, LOGIN, "not trusted (self-signed"),
        ("mqtts://localhost", "tls", "server", None, LOGIN, "Hostname mismatch"),
        ("mqtts://127.0.0.1", "tls", "server", None, WRONG_LOGIN, "username and password"),
        ("wss://127.0.0.1", "wss", "server", None, WRONG_LOGIN, "username and password"),
        ("mqtts://127.0.0.1", "tls", "server", None, None, "username and password"),
        ("mqtts://127.0.0.1", "mutual", "server", None, LOGIN, "wants a client certificate"),
        ("mqtts://127.0.0.1", "mutual", "server", "server", LOGIN, "refused the client cert"),
        ("mqtt://127.0.0.1", "tls", None, None, LOGIN, "may want TLS"),
        ("mqtts://127.0.0.1", "ws", "server", None, LOGIN, "does not speak TLS"),
    ],
)
def test_a_refusal_is_logged_with_its_cause(
    secrets, ports, caplog, url, port, authority, own, login, cause
):
    files = (secrets / f"{own}.pem", secrets / f"{own}.key") if own else (None, None)
    tls = authority and tls_context(secrets / f"{authority}.pem", *files)
    with opened(f"{url}:{ports[port]}", login, tls) as link:
        assert not link.connected
    assert cause in caplog.text
    assert "hunter" not in caplog.text


def test_a_wrong_certificate_file_is_named(secrets):
    with pytest.raises(SettingsError, match=r"ca_file .*passwords"):
        tls_context(secrets / "passwords", None, None)
    with pytest.raises(SettingsError, match="MISMATCH"):
        tls_context(None, secrets / "client.pem", secrets / "server.key")
