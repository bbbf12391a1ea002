"""The dashboard's addresses."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
from tornado.ioloop import PeriodicCallback
from tornado.web import Application, HTTPError, RequestHandler, StaticFileHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from voxgauge.dashboard.access import Access, Doorkeeper, from_another_page
from voxgauge.dashboard.jobs import PublishedHistory, ReportFile, StoredHistory, StoredTrials
from voxgauge.dashboard.relay import Relay
from voxgauge.dashboard.worker import Worker
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.messages.commands import LARGEST_LONG_COMMAND_BYTES

MOST_BROWSERS = 32
_MOST_UNSENT_BYTES = 4 << 20
_HEARTBEAT_S = 4
_SIGNED_IN_DAYS = 365
_UNREACHABLE = "that device cannot be reached"
_RANGES = {"30": 30, "90": 90, "365": 365, "all": None}
_HEADERS = {
    # The plots carry their own styles. Nothing may load from anywhere else.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self';"
    " style-src 'self' 'unsafe-inline'; img-src 'self'; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Site:
    access: Access
    relay: Relay
    worker: Worker
    folders: dict[str, Path]  # The state folders on this computer, by device.
    port: int


class Refusal(HTTPError):
    """Its text is shown to the user."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(status)
        self.text = text


class Guarded(RequestHandler):
    """Every address is one of these."""

    public = False

    @property
    def site(self) -> Site:
        site: Site = self.settings["site"]
        return site

    @property
    def cookie_name(self) -> str:
        return f"voxgauge-{self.site.port}"  # Browsers share cookies between a host's ports.

    @property
    def signed_in(self) -> bool:
        return self.site.access.password is None or bool(
            self.get_signed_cookie(self.cookie_name, max_age_days=_SIGNED_IN_DAYS)
        )

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        if not self.site.access.knows_host(self.request.host_name):
            raise Refusal(403, "Open the dashboard by its IP address, or set dashboard_hosts.")
        if from_another_page(self.request.headers, self.request.host):
            raise Refusal(403, "Other web pages may not use the dashboard.")
        if not (self.public or self.signed_in):
            raise Refusal(401, "Reload the page and sign in.")

    def write_error(self, status_code: int, **details: Any) -> None:
        _, error, _ = details.get("exc_info", (None, None, None))
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        if isinstance(error, VoxgaugeError):
            self.set_status(400 if isinstance(error, SettingsError) else 503)
            self.finish(str(error))
        else:
            self.finish(error.text if isinstance(error, Refusal) else f"Error {status_code}.")

    def log_exception(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if not isinstance(error, HTTPError | VoxgaugeError):
            super().log_exception(kind, error, traceback)


class Missing(Guarded):
    def get(self) -> None:
        raise HTTPError(404)


class Static(Guarded, StaticFileHandler):
    public = True


class Home(Guarded):
    public = True

    def get(self) -> None:
        if self.signed_in:
            self.render("index.html")
        else:
            self._ask(401, None)

    def post(self) -> None:
        doorkeeper: Doorkeeper = self.settings["doorkeeper"]
        if doorkeeper.resting:
            self._ask(429, "Too many tries. Wait a minute, then try again.")
        elif doorkeeper.admits(self.get_body_argument("password", "")):
            lasting: Any = {"expires_days": _SIGNED_IN_DAYS, "httponly": True, "samesite": "Lax"}
            self.set_signed_cookie(self.cookie_name, "in", **lasting)
            self.redirect("./", status=303)
        else:
            self._ask(401, "That is not the password.")

    def _ask(self, status: int, problem: str | None) -> None:
        self.set_status(status)
        self.render("sign_in.html", problem=problem)


class HistoryView(Guarded):
    async def get(self) -> None:
        device, days = self.get_argument("device"), self.get_argument("days", "90")
        if days not in _RANGES:
            raise SettingsError(f"days is one of {', '.join(_RANGES)}")
        if folder := self.site.folders.get(device):
            self.finish(await self.site.worker.run(StoredHistory(str(folder), _RANGES[days])))
        else:
            self.finish(await self.site.worker.run(PublishedHistory(self.site.relay.trend(device))))


class Trials(Guarded):
    async def get(self) -> None:
        folder, model = (
            self.site.folders.get(self.get_argument("device")),
            self.get_argument("model"),
        )
        text = await self.site.worker.run(StoredTrials(str(folder), model)) if folder else "[]"
        self.set_header("Content-Type", "application/json")
        self.finish(text)


class Report(Guarded):
    async def get(self) -> None:
        if self.request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            raise Refusal(403, "Download the report from the dashboard's history.")
        folder, rows = (
            self.site.folders.get(self.get_argument("device")),
            self.get_argument("by", ""),
        )
        if folder is None:
            raise Refusal(404, "That device's history is not kept here.")
        job = ReportFile(str(folder), self._date("from"), self._date("to"), rows)
        text = await self.site.worker.run(job)
        if rows:
            text = "\N{BOM}" + text  # Excel reads UTF-8 only after it.
            self.set_header("Content-Type", "text/csv; charset=utf-8")
        name = f"voxgauge-by-{rows}.csv" if rows else "voxgauge-report.html"
        self.set_header("Content-Disposition", f'attachment; filename="{name}"')
        self.finish(text)

    def _date(self, name: str) -> date | None:
        try:
            return date.fromisoformat(text) if (text := self.get_argument(name, "")) else None
        except ValueError as error:
            raise SettingsError(f"`{name}` is not a date such as 2025-03-31") from error


class _Request(msgspec.Struct):
    device: str
    command: msgspec.Raw


class Live(Guarded, WebSocketHandler):
    """Messages out, and commands in. There is no other way to send one."""

    def initialize(self) -> None:
        self._unsent = 0
        # A script cannot see pings, and must not go on showing `listening` on a dead connection.
        self._heartbeat = PeriodicCallback(self._beat, 1000 * _HEARTBEAT_S)

    def prepare(self) -> None:
        super().prepare()
        if len(self.site.relay.watchers) >= MOST_BROWSERS:
            raise Refusal(503, f"{MOST_BROWSERS} browsers are watching already.")

    def open(self, *_: str, **__: str) -> None:
        self.set_nodelay(True)
        self._beat()
        self._heartbeat.start()
        self.site.relay.watch(self._send)

    def on_close(self) -> None:
        self._heartbeat.stop()
        self.site.relay.leave(self._send)

    def on_message(self, message: str | bytes) -> None:
        try:
            request = msgspec.json.decode(message, type=_Request)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            self._send(msgspec.json.encode({"kind": "refused", "data": str(error)}))
        else:
            if not self.site.relay.command(request.device, bytes(request.command)):
                self._send(msgspec.json.encode({"kind": "refused", "data": _UNREACHABLE}))

    def _beat(self) -> None:
        self._send(msgspec.json.encode({"kind": "clock", "data": time.time()}))

    def _send(self, event: bytes) -> None:
        def sent(future: asyncio.Future[None]) -> None:
            self._unsent -= len(event)
            if not future.cancelled():
                future.exception()  # A browser that has gone is no fault.

        if self._unsent > _MOST_UNSENT_BYTES:
            self.close()  # It connects again, and starts from the present.
            return
        with suppress(WebSocketClosedError):
            self.write_message(event).add_done_callback(sent)
            self._unsent += len(event)


def application(site: Site) -> Application:
    password = site.access.password
    return Application(
        [
            ("/", Home),
            ("/live", Live),
            ("/history", HistoryView),
            ("/trials", Trials),
            ("/report", Report),
            ("/static/(.*)", Static, {"path": str(Path(__file__).with_name("static"))}),
        ],
        template_path=str(Path(__file__).with_name("templates")),
        default_handler_class=Missing,
        site=site,
        doorkeeper=Doorkeeper(password or ""),
        cookie_secret=site.access.cookie_secret() if password else b"unused",
        log_function=lambda _: None,
        websocket_max_message_size=LARGEST_LONG_COMMAND_BYTES,
        websocket_ping_interval=30,
    )
