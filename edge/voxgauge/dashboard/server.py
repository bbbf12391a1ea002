"""Serves the dashboard from a thread that sleeps until a browser comes."""

import asyncio
import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tornado.httpserver import HTTPServer

from voxgauge.dashboard.access import DEFAULT_ADDRESS, Access
from voxgauge.dashboard.handlers import Site, application
from voxgauge.dashboard.relay import Relay
from voxgauge.dashboard.worker import Worker
from voxgauge.errors import SettingsError
from voxgauge.mqtt.address import Address

log = logging.getLogger(__name__)

_LARGEST_REQUEST_BYTES = 16_384
_PATIENCE_S = 15.0
_HANDOVER_S = 0.2


@contextmanager
def serve_dashboard(access: Access, relay: Relay, folders: dict[str, Path]) -> Iterator[None]:
    """`folders` holds the state folders on this computer, by device."""
    # It logs each malformed request, and each browser that leaves without a goodbye.
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    bound, address = _listen(access.address)
    site, stop = Site(access, relay, Worker(), folders, address.port), asyncio.Event()
    loop = asyncio.new_event_loop()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(_serve(site, bound, stop))

    thread = threading.Thread(target=run, name="dashboard", daemon=True)
    thread.start()
    if address.unspecified:
        address = Address("http", f"{socket.gethostname().partition('.')[0]}.local", address.port)
    log.info("dashboard: %s", address)
    try:
        yield
    finally:
        if thread.is_alive():
            loop.call_soon_threadsafe(stop.set)
            thread.join()


async def _serve(site: Site, bound: socket.socket, stop: asyncio.Event) -> None:
    server = HTTPServer(
        application(site),
        max_body_size=_LARGEST_REQUEST_BYTES,
        idle_connection_timeout=_PATIENCE_S,
        body_timeout=_PATIENCE_S,
    )
    server.add_socket(bound)
    await stop.wait()
    server.stop()
    if site.relay.watchers:
        await asyncio.sleep(_HANDOVER_S)  # The monitor's last messages are on their way.
    for watcher in list(site.relay.watchers):
        site.relay.leave(watcher)
    await server.close_all_connections()
    site.worker.stop()


def _listen(chosen: Address | None) -> tuple[socket.socket, Address]:
    wanted = chosen or DEFAULT_ADDRESS
    try:
        bound = _bind(wanted.host, wanted.port)
    except OSError as error:
        number = error.errno or 0
        cause = os.strerror(number) if number > 0 else error.strerror
        fault = f"the dashboard cannot listen on {wanted.host_and_port} ({cause})"
        if chosen:
            raise SettingsError(f"{fault}: give another --dashboard-listen") from error
        log.warning("%s, and takes a free port; --dashboard-listen gives it a fixed one", fault)
        bound = _bind(wanted.host, 0)
    return bound, Address("http", wanted.host, bound.getsockname()[1])


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    bound = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    bound.setblocking(False)
    return bound
