import subprocess
from contextlib import contextmanager

import pytest
from support.mosquitto import Mosquitto
from support.programs import program

from voxgauge import SettingsError
from voxgauge.mqtt.address import Address, Login, tls_context
from voxgauge.mqtt.link import Link
from voxgauge.wakeup import Wakeup

LOGIN = Login("me", "hunter2")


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


@pytest.mark.parametrize(
    ("host", "port", "authority", "login", "cause"),
    [
        ("127.0.0.1", "tls", "client.pem", LOGIN, "not trusted (self-signed"),
        ("localhost", "tls", "server.pem", LOGIN, "Hostname mismatch"),
        ("127.0.0.1", "tls", "server.pem", Login("me", "hunter3"), "Not authorized"),
        ("127.0.0.1", "mutual", "server.pem", None, "certificate"),
    ],
)
def test_a_refusal_is_logged_with_its_cause(
    secrets, ports, caplog, host, port, authority, login, cause
):
    tls = tls_context(secrets / authority, None, None)
    with opened(f"mqtts://{host}:{ports[port]}", login, tls) as link:
        assert not link.connected
    assert cause in caplog.text
    assert "hunter" not in caplog.text


def test_a_wrong_certificate_file_is_named(secrets):
    with pytest.raises(SettingsError, match=r"ca_file .*passwords"):
        tls_context(secrets / "passwords", None, None)
    with pytest.raises(SettingsError, match="MISMATCH"):
        tls_context(None, secrets / "client.pem", secrets / "server.key")
