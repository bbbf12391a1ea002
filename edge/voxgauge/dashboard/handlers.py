"""The dashboard's addresses."""

import asyncio
import re
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from tornado.http1connection import HTTP1Connection
from tornado.ioloop import PeriodicCallback
from tornado.web import (
    Application,
    HTTPError,
    RequestHandler,
    StaticFileHandler,
    stream_request_body,
)
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from voxgauge.dashboard.access import SHORTEST_PASSWORD, Access, from_another_page
from voxgauge.dashboard.doorkeeper import SIGNED_IN_DAYS, Doorkeeper
from voxgauge.dashboard.jobs import (
    PublishedHistory,
    ReportFile,
    StoredHistory,
    StoredRecordings,
    UploadedFile,
)
from voxgauge.dashboard.relay import Relay
from voxgauge.dashboard.trials import FILE_NAMES, LARGEST_ANALYSIS_BYTES, TrialAnalysis
from voxgauge.dashboard.worker import Worker
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.messages.commands import LARGEST_LONG_COMMAND_BYTES
from voxgauge.system.uploads import upload_folder

MOST_BROWSERS = 32
_MOST_UNSENT_BYTES = 4 << 20
_HEARTBEAT_S = 4
_MOST_LISTED = 2000
_LARGEST_UPLOAD_MB = 1000
_UPLOAD_PATIENCE_S = 3600.0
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
    def doorkeeper(self) -> Doorkeeper:
        doorkeeper: Doorkeeper = self.settings["doorkeeper"]
        return doorkeeper

    @property
    def signed_in(self) -> bool:
        return self.doorkeeper.admits(self.get_cookie(self.doorkeeper.name))

    def stored_folder(self) -> str:
        """That of the device in the query."""
        if folder := self.site.folders.get(self.get_argument("device")):
            return str(folder)
        raise Refusal(404, "That device's history is not kept here. Open its own dashboard.")

    def date_argument(self, name: str) -> date | None:
        try:
            return date.fromisoformat(text) if (text := self.get_argument(name, "")) else None
        except ValueError as error:
            raise SettingsError(f"`{name}` is not a date such as 2025-03-31") from error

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
            self.render("index.html", guarded=self.site.access.password is not None)
        else:
            self._ask(401, None)

    def post(self) -> None:
        doorkeeper, access = self.doorkeeper, self.site.access
        if doorkeeper.resting:
            self._ask(429, "Too many tries. Wait a minute, then try again.")
        elif access.password and not access.current_password():
            fault = f"cannot be read, or holds fewer than {SHORTEST_PASSWORD} characters"
            self._ask(503, f"The device's password file {fault}.")
        elif cookie := doorkeeper.sign_in(self.get_body_argument("password", "")):
            lasting: Any = {"expires_days": SIGNED_IN_DAYS, "httponly": True, "samesite": "Lax"}
            self.set_cookie(doorkeeper.name, cookie, **lasting)
            self.redirect(f"./?{self.request.query}".rstrip("?"), status=303)
        else:
            self._ask(401, "That is not the password.")

    def _ask(self, status: int, problem: str | None) -> None:
        self.set_status(status)
        self.render("sign_in.html", problem=problem)


class SignOut(Guarded):
    public = True

    def post(self) -> None:
        self.doorkeeper.sign_out(self.get_cookie(self.doorkeeper.name))
        self.clear_cookie(self.doorkeeper.name)
        self.redirect("./", status=303)


class HistoryView(Guarded):
    async def get(self) -> None:
        device, days = self.get_argument("device"), self.get_argument("days", "90")
        if days not in _RANGES:
            raise SettingsError(f"days is one of {', '.join(_RANGES)}")
        if folder := self.site.folders.get(device):
            self.finish(await self.site.worker.run(StoredHistory(str(folder), _RANGES[days])))
        else:
            self.finish(await self.site.worker.run(PublishedHistory(self.site.relay.trend(device))))


@stream_request_body
class Trials(Guarded):
    """Compares the trials that a page sends, which are too many for the usual limit on a body."""

    def prepare(self) -> None:
        super().prepare()
        assert isinstance(self.request.connection, HTTP1Connection)
        self.request.connection.set_max_body_size(LARGEST_ANALYSIS_BYTES)
        self._body = bytearray()

    def data_received(self, chunk: bytes) -> None:
        self._body += chunk

    async def post(self) -> None:
        try:
            job = msgspec.json.decode(self._body, type=TrialAnalysis)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise SettingsError("These trials cannot be read.") from error
        text = await self.site.worker.run(job)
        if name := FILE_NAMES.get(job.output):
            self.set_header("Content-Disposition", f'attachment; filename="{name}"')
        if job.output == "csv":
            self.set_header("Content-Type", "text/csv; charset=utf-8")
        self.finish(text)


class Report(Guarded):
    async def get(self) -> None:
        if self.request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            raise Refusal(403, "Download the report from the dashboard's history.")
        folder, rows = self.stored_folder(), self.get_argument("by", "")
        job = ReportFile(folder, self.date_argument("from"), self.date_argument("to"), rows)
        name, _, text = (await self.site.worker.run(job)).partition("\n")
        if rows:
            text = "\N{BOM}" + text  # Excel reads UTF-8 only after it.
            self.set_header("Content-Type", "text/csv; charset=utf-8")
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{quote(name)}")
        self.finish(text)


class Recordings(Guarded):
    async def get(self) -> None:
        limit = self.get_argument("limit", "25")
        if not (re.fullmatch("[0-9]{1,4}", limit) and int(limit) <= _MOST_LISTED):
            raise SettingsError(f"limit is a number up to {_MOST_LISTED}")
        imported = self.get_argument("only", "") == "imported"
        job = StoredRecordings(self.stored_folder(), self.date_argument("to"), int(limit), imported)
        self.finish(await self.site.worker.run(job))


@stream_request_body
class Upload(Guarded):
    """The body is one file. It goes to disk as it comes, and is deleted once it is rated."""

    def initialize(self) -> None:
        self._cleanup = ExitStack()

    def prepare(self) -> None:
        super().prepare()
        self._folder = self.stored_folder()
        if int(self.request.headers.get("Content-Length", 0)) > _LARGEST_UPLOAD_MB * 10**6:
            raise Refusal(413, f"The file is over {_LARGEST_UPLOAD_MB} MB.")
        connection: Any = self.request.connection
        connection.set_max_body_size(_LARGEST_UPLOAD_MB * 10**6)
        connection.set_body_timeout(_UPLOAD_PATIENCE_S)
        self._fault: OSError | None = None
        waiting = self._cleanup.enter_context(upload_folder(Path(self._folder)))
        self._path = Path(waiting, "upload")
        self._file = self._cleanup.enter_context(self._path.open("wb", buffering=0))

    def data_received(self, chunk: bytes) -> None:
        try:
            while chunk and not self._fault:
                chunk = chunk[self._file.write(chunk) :]
        except OSError as error:
            self._fault = error

    async def post(self) -> None:
        with self._cleanup.pop_all():  # A browser that leaves now must not take the file away.
            self._file.close()
            if self._fault:
                raise VoxgaugeError(f"the device cannot hold the file: {self._fault.strerror}")
            about = {name: self.get_argument(name, "") for name in ("date", "prompt")}
            name, task = self.get_argument("name"), self.get_argument("task", "speech")
            job = UploadedFile(self._folder, str(self._path), name, task, **about)
            self.set_header("Content-Type", "application/json")
            self.finish(await self.site.worker.run(job))

    def on_finish(self) -> None:
        self._cleanup.close()

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self._cleanup.close()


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
        self.site.relay.watch(self._send, self.get_argument("device", None))

    def on_close(self) -> None:
        self._heartbeat.stop()
        self.site.relay.leave(self._send)

    def on_message(self, message: str | bytes) -> None:
        if not self.signed_in:
            self.close()
            return
        try:
            request = msgspec.json.decode(message, type=_Request)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            self._send(msgspec.json.encode({"kind": "refused", "data": str(error)}))
        else:
            if not self.site.relay.command(request.device, bytes(request.command)):
                self._send(msgspec.json.encode({"kind": "refused", "data": _UNREACHABLE}))

    def _beat(self) -> None:
        if self.signed_in:
            self._send(msgspec.json.encode({"kind": "clock", "data": time.time()}))
        else:
            self.close()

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
    return Application(
        [
            ("/", Home),
            ("/live", Live),
            ("/history", HistoryView),
            ("/trials", Trials),
            ("/report", Report),
            ("/recordings", Recordings),
            ("/upload", Upload),
            ("/sign-out", SignOut),
            ("/static/(.*)", Static, {"path": str(Path(__file__).with_name("static"))}),
        ],
        template_path=str(Path(__file__).with_name("templates")),
        default_handler_class=Missing,
        site=site,
        # Browsers share cookies between a host's ports.
        doorkeeper=Doorkeeper(site.access, f"voxgauge-{site.port}"),
        log_function=lambda _: None,
        websocket_max_message_size=LARGEST_LONG_COMMAND_BYTES,
        websocket_ping_interval=30,
    )
