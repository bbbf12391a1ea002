"""Takes a device's retained messages off a broker."""

import secrets
import ssl
import time
from collections.abc import Iterable

from paho.mqtt.reasoncodes import ReasonCode

from voxgauge.errors import VoxgaugeError
from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.client import KEEPALIVE_S, connection_fault, login_fault, new_client

_PATIENCE_S = 10.0


def clear_retained(
    address: Address, login: Login | None, tls: ssl.SSLContext | None, topics: Iterable[str]
) -> None:
    """Returns once the broker has acknowledged each. Otherwise raises VoxgaugeError."""
    client = new_client(address, f"voxgauge-{secrets.token_hex(6)}", login, tls)
    answers: list[ReasonCode] = []
    client.on_connect = lambda _, __, ___, reason, ____: answers.append(reason)
    try:
        client.connect(address.host, address.port, KEEPALIVE_S)
    except OSError as error:
        raise VoxgaugeError(f"the broker {address} {connection_fault()}") from error
    try:
        sent = [client.publish(topic, b"", qos=1, retain=True) for topic in topics]
        deadline = time.monotonic() + _PATIENCE_S
        while not all(each.is_published() for each in sent):
            if client.loop(0.1) or time.monotonic() > deadline:
                refused = answers and answers[0].is_failure
                fault = login_fault(answers[0]) if refused else "did not answer"
                raise VoxgaugeError(f"the broker {address} {fault}")
    finally:
        client.disconnect()
