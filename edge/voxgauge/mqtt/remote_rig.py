"""Runs trials on a monitor with a hearing model, through its broker."""

import json
import queue
import ssl
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from paho.mqtt.client import MQTTMessage

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.client import connection_fault, login_fault, new_client

Payload = dict[str, Any]

_ANSWER_S, _TRIES = 3.0, 10
_SEARCH_S = 1.0
_LEAVES = ("status", "health", "session", "result/+", "summary/+")


class RemoteRig:
    """A context manager. Without a `device`, it is the only rig that is online."""

    def __init__(
        self, address: Address, login: Login | None, tls: ssl.SSLContext | None, device: str | None
    ) -> None:
        self._address, self.device = address, device
        self._inbox: queue.Queue[tuple[str, str, Any]] = queue.Queue()
        self._client = client = new_client(address, f"sweep-{uuid.uuid4().hex[:12]}", login, tls)
        self._fault = "does not answer"
        client.on_connect, client.on_message = self._connected, self._received
        client.on_connect_fail = lambda *_: setattr(self, "_fault", connection_fault())
        client.on_subscribe = lambda *_: self._inbox.put(("", "subscribed", None))

    def __enter__(self) -> "RemoteRig":
        self._client.connect_async(self._address.host, self._address.port)
        self._client.loop_start()
        try:
            self.device = self._find()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def usual_hearing_loss(self) -> str:
        """What the monitor assumes if `start` names none. This ends any trial that is running."""
        return str(self._command({"action": "stop"})["hearing_loss"])

    def trial(self, play: Callable[[], None], **start: object) -> Payload:
        """The hearing model's summary. `start` holds the fields of that command."""
        session = self._command({"action": "start", **start})["session"]

        def is_summary(leaf: str, got: Payload) -> bool:
            ended = leaf in ("result", "summary") and got.get("kind") == "session"
            return ended and got.get("session") == session and got.get("method") is not None

        stop = {"action": "stop", "label": start.get("label")}
        try:
            play()
        except BaseException:
            with suppress(ValueError, RuntimeError):  # The connection may be gone.
                self._send(stop).wait_for_publish(1)
            raise
        return self._command(stop, is_summary)

    def _find(self) -> str:
        if not any(leaf == "subscribed" for _, leaf, _ in self._messages(_ANSWER_S)):
            raise VoxgaugeError(
                f"the broker at {self._address} {self._fault};"
                " start the rig first, with voxgauge run --model hearing"
            )
        online, hearing = set(), set()
        for device, leaf, got in self._messages(_SEARCH_S):
            if leaf == "status" and got == "online":
                online.add(device)
            elif leaf == "health" and "hearing" in got:
                hearing.add(device)
        rigs = sorted(online & hearing)
        if len(rigs) > 1:
            raise SettingsError(f"several rigs are online; choose with --id: {', '.join(rigs)}")
        if not rigs:
            named = f" named {self.device}" if self.device else ""
            raise VoxgaugeError(
                f"no monitor{named} with a hearing model is online at {self._address}"
            )
        return rigs[0]

    def _command(
        self, fields: Payload, wanted: Callable[[str, Payload], bool] | None = None
    ) -> Payload:
        """Repeats it until it is answered, which its id makes harmless."""
        fields = fields | {"id": str(uuid.uuid4())}
        for _ in range(_TRIES):
            self._send(fields)
            for device, leaf, got in self._messages(_ANSWER_S):
                if device != self.device or not isinstance(got, dict):
                    continue
                answers = leaf == "session" and got.get("id") == fields["id"]
                if answers and got.get("error"):
                    raise VoxgaugeError(f"{self.device} refused {fields['action']}: {got['error']}")
                if wanted(leaf, got) if wanted else answers:
                    return got
        raise VoxgaugeError(f"{self.device} does not answer: see the monitor's log")

    def _send(self, fields: Payload) -> Any:
        given = {name: value for name, value in fields.items() if value is not None}
        return self._client.publish(f"voxgauge/{self.device}/command", json.dumps(given), qos=1)

    def _messages(self, seconds: float) -> Iterator[tuple[str, str, Any]]:
        deadline = time.monotonic() + seconds
        with suppress(queue.Empty):
            while (left := deadline - time.monotonic()) > 0:
                yield self._inbox.get(timeout=left)

    def _connected(self, client: Any, _: Any, __: Any, reason: Any, ___: Any) -> None:
        if reason.is_failure:
            self._fault = login_fault(reason)
        else:
            client.subscribe([(f"voxgauge/{self.device or '+'}/{leaf}", 1) for leaf in _LEAVES])

    def _received(self, _: Any, __: Any, message: MQTTMessage) -> None:
        _, device, leaf, *_ = message.topic.split("/")
        with suppress(ValueError, RecursionError, AttributeError):
            text = message.payload.decode()
            got: Any = text if leaf == "status" else json.loads(text)
            if leaf == "health":
                got = list(got.get("model_kinds", {}).values())
            self._inbox.put((device, leaf, got))
