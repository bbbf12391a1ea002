"""What every connection to a broker has in common."""

import socket
import ssl
import sys
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from voxgauge.mqtt.address import Address, Login

KEEPALIVE_S = 30
LONGEST_BACKOFF_S = 15
LARGEST_PACKET_BYTES = 256 << 10  # Far above any of our messages. The rest is read and dropped.
_UNKNOWN_CLIENT = "refused the client certificate"
# By a part of OpenSSL's name for the error.
_TLS_CAUSES = {
    "CERTIFICATE_REQUIRED": "wants a client certificate; set cert_file and key_file",
    "UNKNOWN_CA": f"{_UNKNOWN_CLIENT} (it does not trust its issuer)",
    "CERTIFICATE_EXPIRED": f"{_UNKNOWN_CLIENT} (it has expired)",
    "CERTIFICATE_REVOKED": f"{_UNKNOWN_CLIENT} (it is revoked)",
    "BAD_CERTIFICATE": _UNKNOWN_CLIENT,
    "WRONG_VERSION_NUMBER": "does not speak TLS on this port",
    "RECORD_LAYER_FAILURE": "does not speak TLS on this port",
}


class _TlsSocket(ssl.SSLSocket):
    """Under TLS 1.3 a broker refuses a certificate after the handshake, and paho drops why."""

    fault: str | None = None

    def recv(self, buflen: int = 1024, flags: int = 0) -> bytes:
        try:
            return super().recv(buflen, flags)
        except ssl.SSLError as error:
            self.fault = self.fault or _tls_cause(error)
            raise


class BrokerClient(Client):
    """Uses two of paho's private names, since it has no setting for a message's size."""

    tls_fault: str | None = None

    def hang_up_fault(self) -> str:
        """For `on_disconnect`, when the login got no answer."""
        fault, self.tls_fault = self.tls_fault, None
        return fault or "hung up before the login; it may want TLS or a client certificate"

    def _sock_recv(self, bufsize: int) -> bytes:
        # MQTT 3.1.1 cannot refuse a message, and paho would hold one of 256 MB several times over.
        del self._in_packet["packet"][LARGEST_PACKET_BYTES:]
        return super()._sock_recv(min(bufsize, LARGEST_PACKET_BYTES))


def new_client(
    address: Address, client_id: str, login: Login | None, tls: ssl.SSLContext | None, **paho: Any
) -> BrokerClient:
    """It connects when its loop is started, and then retries for ever."""
    transport: Any = "websockets" if address.websocket else "tcp"
    client = BrokerClient(CallbackAPIVersion.VERSION2, client_id, transport=transport, **paho)
    if address.websocket:
        client.ws_set_options(address.path or "/mqtt")
    if login:
        client.username_pw_set(login.username, login.password)
    if tls:
        tls.sslsocket_class = _TlsSocket
        client.tls_set_context(tls)
        client.on_socket_close = _note_tls_fault
    client.reconnect_delay_set(1, LONGEST_BACKOFF_S)
    client.on_socket_open = _send_without_delay
    return client


def connection_fault() -> str:
    """For `on_connect_fail`: paho passes no cause, but calls it while it handles the exception."""
    error = sys.exception()
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({error.verify_message})"
    return _tls_cause(error) or f"cannot be reached ({getattr(error, 'strerror', None) or error})"


def login_fault(reason: ReasonCode) -> str:
    """For `on_connect`, when `reason` is a failure."""
    denied = str(reason) in ("Not authorized", "Bad user name or password")
    advice = "; check the username and password" if denied else ""
    return f"refused the connection ({reason}){advice}"


def _tls_cause(error: BaseException | None) -> str | None:
    name = getattr(error, "reason", None) if isinstance(error, ssl.SSLError) else None
    return next((cause for part, cause in _TLS_CAUSES.items() if part in (name or "")), None)


def _note_tls_fault(client: Any, _: Any, connection: Any) -> None:
    if isinstance(connection, _TlsSocket):
        with suppress(OSError):  # The broker's last words may still be unread.
            connection.recv(1)
        client.tls_fault = connection.fault


def _send_without_delay(_: Client, __: Any, connection: Any) -> None:
    """Nagle's algorithm would hold the second of two scores back for 40 ms."""
    with socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate:
        duplicate.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
