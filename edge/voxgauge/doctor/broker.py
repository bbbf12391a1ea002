"""Logs in to the broker, or starts the embedded one, and publishes nothing."""

import secrets
from queue import Empty, SimpleQueue

from voxgauge.doctor.finding import Finding
from voxgauge.errors import SettingsError
from voxgauge.mqtt.address import Login, tls_context
from voxgauge.mqtt.client import KEEPALIVE_S, connection_fault, login_fault, new_client
from voxgauge.mqtt.embedded import embedded_broker
from voxgauge.settings import Settings

_PATIENCE_S = 8.0  # Longer than paho waits for a connection.
# By a word of the fault.
_FIXES = {
    "not trusted": "Set ca_file to its authority, use its certified name, and check the clock.",
    "refused the connection": "Check username and password_file against the broker's accounts.",
    "hung up": "Use mqtts:// for a port with TLS, and set cert_file if it asks for one.",
    "client certificate": "Set cert_file and key_file to a pair that the broker trusts.",
    "TLS": "Use mqtt:// for this port, or the broker's port for TLS, which is usually 8883.",
    "same id": "Give each device an id and an account of its own.",
    "": "Check the host and port, mqtt:// or mqtts://, and that the broker and network are up.",
}


def try_broker(settings: Settings, login: Login | None) -> Finding:
    address = settings.broker
    try:
        if address is None:
            with embedded_broker(settings.listen, login):
                return Finding("broker", "ok", f"the embedded one can serve {settings.listen}")
        files = settings.ca_file, settings.cert_file, settings.key_file
        tls = tls_context(*files) if address.encrypted else None
    except SettingsError as error:
        return Finding("broker", "failed", str(error), "Correct that setting.")
    answers: SimpleQueue[str | None] = SimpleQueue()
    client = new_client(address, secrets.token_hex(11), login, tls)
    client.on_connect = lambda _, __, ___, reason, ____: answers.put(
        login_fault(reason) if reason.is_failure else None
    )
    client.on_connect_fail = lambda *_: answers.put(connection_fault())
    client.on_disconnect = lambda *_: answers.put(client.hang_up_fault())
    client.connect_async(address.host, address.port, KEEPALIVE_S)
    client.loop_start()
    try:
        fault = answers.get(timeout=_PATIENCE_S)
    except Empty:
        fault = f"gave no answer in {_PATIENCE_S:g} s"
    client.disconnect()
    return judge_connection(str(address), fault)


def judge_connection(address: str, fault: str | None) -> Finding:
    if fault is None:
        return Finding("broker", "ok", f"connected to {address}")
    fix = next(fix for word, fix in _FIXES.items() if word in fault)
    return Finding("broker", "failed", f"{address} {fault}", fix)
