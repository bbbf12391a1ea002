import socket
import ssl
import subprocess

import pytest
from support.mosquitto import Mosquitto
from support.programs import program

from voxgauge.mqtt.address import tls_context

# As in mosquitto-tls(7): the authority states no key usage, and the server has only a common name.
AUTHORITY = (
    "req -new -x509 -days 1 -extensions v3_ca -nodes -subj /CN={0} -keyout {0}.key -out {0}.crt"
)
SERVER = (
    "req -new -nodes -subj /CN=localhost -keyout server.key -out server.csr",
    "x509 -req -in server.csr -CA ca.crt -CAkey ca.key -CAcreateserial -days 1 -out server.crt",
)


def test_an_authority_from_mosquittos_manual_is_accepted_and_still_verified(tmp_path, monkeypatch):
    lenient = ssl.create_default_context

    def as_in_python_3_13(**options):
        context = lenient(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    def connect(context, name):
        with socket.create_connection(("127.0.0.1", *broker.extra_ports)) as plain:
            context.wrap_socket(plain, server_hostname=name).close()

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    for request in (AUTHORITY.format("ca"), AUTHORITY.format("other"), *SERVER):
        subprocess.run([program("openssl"), *request.split()], cwd=tmp_path, check=True)
    listener = f"certfile {tmp_path}/server.crt\nkeyfile {tmp_path}/server.key"
    with Mosquitto(tmp_path, [listener]) as broker:
        with pytest.raises(ssl.SSLCertVerificationError, match="key usage"):
            connect(as_in_python_3_13(cafile=tmp_path / "ca.crt"), "localhost")
        connect(tls_context(tmp_path / "ca.crt", None, None), "localhost")
        for authority, name in (("other.crt", "localhost"), ("ca.crt", "elsewhere")):
            with pytest.raises(ssl.SSLCertVerificationError):
                connect(tls_context(tmp_path / authority, None, None), name)
