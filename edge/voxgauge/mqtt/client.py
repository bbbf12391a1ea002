"""What every connection to a broker has in common."""

import socket
import ssl
import sys
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from voxgauge.mqtt.address import Address, Login

KEEPALIVE_S = 30
LONGEST_BACKOFF_S = 15
_LARGEST_PACKET_BYTES = 256 << 10  # Far above any of our messages. The rest is read and dropped.


class _TruncatingClient(Client):
    """MQTT 3.1.1 cannot refuse a message, and paho would hold one of 256 MB several times over."""

    def _sock_recv(self, bufsize: int) -> bytes:
        del self._in_packet["packet"][_LARGEST_PACKET_BYTES:]
        return super()._sock_recv(min(bufsize, _LARGEST_PACKET_BYTES))


def new_client(
    address: Address, client_id: str, login: Login | None, tls: ssl.SSLContext | None
) -> Client:
    """It connects when its loop is started, and then retries for ever."""
    transport: Any = "websockets" if address.websocket else "tcp"
    client = _TruncatingClient(CallbackAPIVersion.VERSION2, client_id, transport=transport)
    if address.websocket:
        client.ws_set_options(address.path or "/mqtt")
    if login:
        client.username_pw_set(login.username, login.password)
    if tls:
        client.tls_set_context(tls)
    client.reconnect_delay_set(1, LONGEST_BACKOFF_S)
    client.on_socket_open = _send_without_delay
    return client


def connection_fault() -> str:
    """For `on_connect_fail`: paho passes no cause, but calls it while it handles the exception."""
    error = sys.exception()
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({error.verify_message})"
    return f"cannot be reached ({getattr(error, 'strerror', None) or error})"


def _send_without_delay(_: Client, __: Any, connection: Any) -> None:
    """Nagle's algorithm would hold the second of two scores back for 40 ms."""
    with socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate:
        duplicate.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
