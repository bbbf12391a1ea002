"""Watches a running monitor through its dashboard, as a browser would."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import msgspec
from tornado.httpclient import AsyncHTTPClient, HTTPClientError, HTTPRequest
from tornado.websocket import WebSocketClientConnection, WebSocketError, websocket_connect

from voxgauge.dashboard.access import DEFAULT_ADDRESS, Access
from voxgauge.doctor.sound import SpeechSample, Window
from voxgauge.errors import VoxgaugeError
from voxgauge.messages import Health
from voxgauge.store.database import device_value, snapshot

_CONNECTING_S = 8.0


@dataclass
class Seen:
    broker: str = "the broker"
    broker_fault: str | None = "has not answered"
    health: Health | None = None


def watch_monitor(
    access: Access,
    folder: Path,
    sample: SpeechSample,
    *,
    patience_s: float,
    prompt: Callable[[], None],
) -> Seen:
    """Raises VoxgaugeError unless the dashboard is that of the monitor in `folder`."""
    with snapshot(folder) as database:
        store_id = device_value(database, "id")
    host = (access.address or DEFAULT_ADDRESS).from_here().host_and_port
    seen = Seen()

    async def follow(feed: WebSocketClientConnection, until: Callable[[], Any], s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(s):
                while not until() and (event := await feed.read_message()):
                    _note(msgspec.json.decode(event), seen, sample)

    async def watch() -> None:
        with closing(await open_feed(host, access.password)) as feed:
            await follow(feed, lambda: seen.health, _CONNECTING_S)
            if (health := seen.health) and health.store_id != store_id:
                sample.windows.clear()
                raise ValueError("it is another monitor's")
            if health and health.microphone in ("listening", "unused") and not health.muted:
                prompt()
                sample.listened = True
                await follow(feed, lambda: sample.progress >= 1, patience_s)

    try:
        asyncio.run(watch())
    except (OSError, ValueError, HTTPClientError, WebSocketError, msgspec.DecodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise VoxgaugeError(
            f"a monitor is running, but the dashboard at {host} does not show it ({cause})"
        ) from error
    return seen


async def sign_in(host: str, password: str) -> dict[str, str]:
    """The headers for later requests."""
    answer = await AsyncHTTPClient().fetch(
        f"http://{host}/",
        method="POST",
        body=urlencode({"password": password}),
        follow_redirects=False,
        raise_error=False,
        request_timeout=_CONNECTING_S,
    )
    return {"Cookie": answer.headers.get("Set-Cookie", "").partition(";")[0]}


async def open_feed(host: str, password: str | None) -> WebSocketClientConnection:
    headers = await sign_in(host, password) if password else {}
    request = HTTPRequest(f"ws://{host}/live", headers=headers, request_timeout=_CONNECTING_S)
    return await websocket_connect(request)


def _note(event: dict[str, Any], seen: Seen, sample: SpeechSample) -> None:
    kind, data = event["kind"], event["data"]
    if kind == "broker":
        seen.broker = data["address"]
        seen.broker_fault = None if data["connected"] else data["fault"] or "has not answered"
    elif kind == "health":
        seen.health = msgspec.convert(data, Health)
    elif kind in ("score", "unscored"):
        sample.add(msgspec.convert(data, Window))
