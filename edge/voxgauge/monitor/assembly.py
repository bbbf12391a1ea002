"""Assembles the monitor from its settings. Only this module knows all the stages."""

import logging
import secrets
import ssl
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from voxgauge.dashboard.access import Access
from voxgauge.dashboard.own_relay import OwnRelay
from voxgauge.dashboard.relay import Relay
from voxgauge.models.backend import Backend
from voxgauge.monitor.loop import Monitor
from voxgauge.monitor.open_source import open_source
from voxgauge.monitor.sessions import Listener
from voxgauge.monitor.views import Together, View
from voxgauge.monitor.views.lines import LineView
from voxgauge.mqtt.address import Address, Login, tls_context
from voxgauge.mqtt.home_assistant import BIRTH_TOPIC, discovery
from voxgauge.mqtt.link import Link
from voxgauge.mqtt.publisher import Publisher
from voxgauge.scoring.scorer import Scorer
from voxgauge.settings import Settings
from voxgauge.sources import Source
from voxgauge.store import Origin, Store
from voxgauge.store.database import device_value, snapshot
from voxgauge.system.malloc import share_one_heap
from voxgauge.system.signals import stopped_by_signals_and_dead_threads
from voxgauge.system.state_folder import claim_state_folder
from voxgauge.system.time_zone import system_zone
from voxgauge.system.wakeup import Wakeup

log = logging.getLogger(__name__)

_FOREVER_S = 1e9


def run_monitor(
    settings: Settings,
    login: Login | None = None,
    access: Access | None = None,
    *,
    history_folder: Path | None = None,
    repeat: bool = False,
) -> None:
    """Until the input ends, Ctrl-C or SIGTERM. Call it on the main thread.

    With `access` it serves the dashboard, whose history is by default the monitor's own.
    `repeat` plays a short file for ever.
    """
    share_one_heap()
    wakeup = Wakeup()
    scorer = Scorer(
        models=settings.model,
        include_declined=True,
        hearing_loss=settings.hearing_loss,
        full_scale_db_spl=settings.full_scale_db_spl,
        ears=settings.ears,
        backend=Backend(settings.backend, settings.delegate),
    )
    with ExitStack() as stack:
        source = open_source(settings, wakeup, stack, repeat=repeat)
        folder = settings.state_folder
        stack.enter_context(claim_state_folder(folder))
        zone = settings.time_zone or system_zone()
        store = Store(folder, zone=zone, limit_mb=settings.store_limit_mb)
        stack.enter_context(closing(store))
        first = min(scorer.specs.values(), key=lambda spec: not spec.trend)
        if first.trend:
            store.note_trend_model(first.name)
        device = settings.id or store.default_device_id
        if store.muted:
            log.warning("muted since an earlier run: nothing is scored until an unmute command")
        if settings.broker is None:
            from voxgauge.mqtt.embedded import embedded_broker

            stack.enter_context(embedded_broker(settings.listen, login))
        link, views = _make_link(settings, login, device, wakeup), list[View]()
        if access:
            relay = _own_relay(settings, login, device, link, wakeup)
            stack.enter_context(_dashboard(access, relay, {device: history_folder or folder}))
            views.append(relay)
        stack.enter_context(_announced(link, settings, login))
        # Another channel of a file is another recording.
        picked = (
            f"/{settings.ears or settings.channel}" if settings.ears or settings.channel else ""
        )
        listener = Listener(
            scorer,
            stream_id=f"{device}/{source.recording_id}{picked}",
            time_at=source.time_at,
            session_limit_s=settings.session_limit_s,
            session_silence_s=settings.session_silence_s,
            muted=store.muted,
        )
        publisher = Publisher(
            link,
            store,
            device=device,
            patient=not source.live,
            announcements=discovery(device, first) if settings.home_assistant else None,
        )
        monitor = Monitor(
            source=source,
            origin=lambda: _origin(settings, source),
            listener=listener,
            store=store,
            link=link,
            publisher=publisher,
            view=Together(_open_view(list(scorer.specs), stack), *views),
            wakeup=wakeup,
            channel=settings.channel,
        )
        with stopped_by_signals_and_dead_threads(monitor.stop):
            link.open()  # Only now, since whoever sees `online` may send a signal at once.
            monitor.run()


def run_dashboard(settings: Settings, login: Login | None, access: Access) -> None:
    """For every device on the broker, until Ctrl-C or SIGTERM. Call it on the main thread."""
    folders = {}
    if settings.state_dir:
        with snapshot(settings.state_dir) as database:
            folders[settings.id or device_value(database, "id")] = settings.state_dir
    wakeup, (address, tls) = Wakeup(), _broker(settings)
    with (
        stopped_by_signals_and_dead_threads(wakeup.set),
        _dashboard(access, Relay(address, login, tls, None), folders),
    ):
        wakeup.wait(_FOREVER_S)


def _origin(settings: Settings, source: Source) -> Origin:
    """Asked for each time, since a microphone's name is known only once it has opened."""
    return Origin(
        microphone=settings.microphone_name or source.name,
        recording=None if source.live else source.recording_id,
        dated=source.live or settings.recorded_at is not None,
        day_only=settings.recorded_day_only,
    )


def _broker(settings: Settings) -> tuple[Address, ssl.SSLContext | None]:
    address = settings.broker or settings.listen.from_here()
    if not address.encrypted:
        return address, None
    return address, tls_context(settings.ca_file, settings.cert_file, settings.key_file)


def _own_relay(
    settings: Settings, login: Login | None, device: str, link: Link, wakeup: Wakeup
) -> OwnRelay:
    """A device's account may be good for one connection only, and for publishing only."""
    address, tls = _broker(settings)
    subscribes = settings.broker is None or not (login or settings.cert_file)
    return OwnRelay(address, login, tls, device, link=link, wakeup=wakeup, subscribes=subscribes)


def _dashboard(
    access: Access, relay: Relay, folders: dict[str, Path]
) -> AbstractContextManager[None]:
    from voxgauge.dashboard.server import serve_dashboard

    return serve_dashboard(access, relay, folders)


def _make_link(settings: Settings, login: Login | None, device: str, wakeup: Wakeup) -> Link:
    address, tls = _broker(settings)
    return Link(
        address,
        wakeup,
        prefix=f"voxgauge/{device}",
        # amqtt lets anyone who knows a client's id end its connection, even with no login.
        client_id=f"voxgauge-{device}" if settings.broker else secrets.token_hex(11),
        login=login,
        tls=tls,
        birth_topic=BIRTH_TOPIC if settings.home_assistant else None,
    )


@contextmanager
def _announced(link: Link, settings: Settings, login: Login | None) -> Iterator[None]:
    """Tells the user where to subscribe, and at the end tells subscribers how it ended."""
    if settings.broker is None:
        address = settings.listen.from_here()
        log.info(
            "subscribe with: mosquitto_sub -h %s -p %d -t '%s' -v%s",
            *(address.host, address.port, link.topic("#")),
            " -u USERNAME -P PASSWORD" if login else "",
        )
    else:
        log.info("publishing under %s", link.topic(""))
    status = "offline"
    try:
        yield
        status = "stopped"
    finally:
        link.close(status)


def _open_view(models: list[str], stack: ExitStack) -> View:
    if not sys.stdout.isatty():
        return LineView()
    from rich.live import Live

    from voxgauge.monitor.views.terminal import TerminalView

    return TerminalView(stack.enter_context(Live(auto_refresh=False)), models)
