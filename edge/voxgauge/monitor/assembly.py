"""Assembles the monitor from its settings. Only this module knows all the stages."""

import logging
import math
import sqlite3
import ssl
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from voxgauge.dashboard.access import Access
from voxgauge.dashboard.own_relay import OwnRelay
from voxgauge.dashboard.relay import Relay
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.models.backend import Backend
from voxgauge.monitor.digests import Digests
from voxgauge.monitor.dispatcher import Dispatcher
from voxgauge.monitor.errands import Errands
from voxgauge.monitor.loop import Loop
from voxgauge.monitor.mute import MuteSwitch
from voxgauge.monitor.open_source import open_source
from voxgauge.monitor.receivers import Receiver, Receivers
from voxgauge.monitor.recorder import Recorder
from voxgauge.monitor.reference_trials import ReferenceTrials
from voxgauge.monitor.sessions import Sessions
from voxgauge.monitor.setup_tasks import SetupTasks
from voxgauge.monitor.views.lines import LineView
from voxgauge.mqtt.address import Address, Login, tls_context
from voxgauge.mqtt.home_assistant import BIRTH_TOPIC, NEEDS_A_BROKER, discovery
from voxgauge.mqtt.inbox import Inbox
from voxgauge.mqtt.link import Link
from voxgauge.mqtt.outbox import Outbox
from voxgauge.mqtt.publisher import Publisher
from voxgauge.practice import PlanBook, read_plan
from voxgauge.scoring.scorer import Scorer
from voxgauge.settings import Settings
from voxgauge.sources import Source
from voxgauge.sources.file import FileSource
from voxgauge.store import Origin, Store
from voxgauge.store.database import snapshot
from voxgauge.store.device_values import device_value
from voxgauge.system.malloc import share_one_heap
from voxgauge.system.signals import stopped_by_signals_and_dead_threads
from voxgauge.system.state_folder import claim_state_folder
from voxgauge.system.uploads import delete_uploads
from voxgauge.system.wakeup import Wakeup

log = logging.getLogger(__name__)

_FOREVER_S = 1e9


def run_monitor(
    settings: Settings,
    login: Login | None = None,
    access: Access | None = None,
    *,
    history_folder: Path | None = None,
    demo_speaker: bool = False,
) -> None:
    """Until the input ends, Ctrl-C or SIGTERM. Call it on the main thread.

    With `access` it serves the dashboard, whose history is by default the monitor's own.
    With `demo_speaker` it hears a synthetic speaker for ever, and not its settings' input.
    """
    share_one_heap()
    scorer, folder = _scorer(settings), settings.state_folder
    loop_wakeup, recorder_wakeup = Wakeup(), Wakeup()
    inbox, errands = Inbox(loop_wakeup), Errands(loop_wakeup.set)
    with ExitStack() as stack:
        trials = _reference_trials(settings, scorer, stack)
        receivers: list[Receiver] = []
        source: Source
        if demo_speaker:
            from voxgauge.monitor.demo_speaker import DemoSpeaker

            source = speaker = DemoSpeaker(loop_wakeup, fast=settings.fast)
            receivers.append(speaker)
        else:
            source = open_source(settings, loop_wakeup, stack)
        stack.enter_context(claim_state_folder(folder))
        delete_uploads(folder)
        store = stack.enter_context(closing(_open_store(settings, scorer)))
        device, plans = settings.id or store.default_device_id, _plans(settings)
        disk = stack.enter_context(ThreadPoolExecutor(1, "disk"))
        mute = MuteSwitch(folder, disk, otherwise=store.muted)
        # Mute keeps a room private, and says nothing against a recording that somebody brings.
        mute.muted = mute.muted and source.live
        if mute.muted:
            log.warning("muted since an earlier run: nothing is scored until an unmute command")

        if settings.broker is None:
            from voxgauge.mqtt.embedded import embedded_broker

            stack.enter_context(embedded_broker(settings.listen, login))
        link = _link(settings, login, device, inbox, recorder_wakeup)
        specs = scorer.specs.values()
        announcements = discovery(device, specs) if settings.home_assistant else None
        if announcements and settings.broker is None and settings.listen.loopback:
            log.warning(NEEDS_A_BROKER)
        receivers += [
            Publisher(link, device=device, patient=not source.live, announcements=announcements)
        ]
        if access:
            relay = OwnRelay(device, str(_broker(settings)[0]), inbox.offer)
            link.on_change = lambda: relay.note_broker(connected=link.connected, fault=link.fault)
            stack.enter_context(_dashboard(access, relay, {device: history_folder or folder}))
            stack.callback(relay.note_status, "stopped")
            receivers.append(relay)
        stack.enter_context(_announced(link, settings, login))
        view, level_every_s = _open_view(list(scorer.specs), stack)
        receiver = Receivers(*receivers, view)

        recorder = Recorder(
            store,
            Outbox(link, store, device),
            Digests(store, scorer.specs, plans, receiver),
            receiver,
            origin=lambda: _origin(settings, source),
            clock=source.clock,
            wakeup=recorder_wakeup,
            on_news=loop_wakeup.set,
        )
        sessions = Sessions(
            scorer,
            stream_id=f"{device}/{source.recording_id}{_picked_channels(settings)}",
            time_at=source.time_at,
            limit_s=settings.session_limit_s,
            silence_s=settings.session_silence_s,
            recording=not source.live,
        )
        setup = SetupTasks(sessions, folder, lambda: _microphone(settings, source), disk, errands)
        loop = Loop(
            source=source,
            dispatcher=Dispatcher(sessions, setup, mute, recorder, errands, trials),
            recorder=recorder,
            receiver=receiver,
            inbox=inbox,
            wakeup=loop_wakeup,
            channel=settings.channel,
            piped=settings.piped,
            follows_names=settings.microphone_name is None,
            level_every_s=level_every_s,
        )
        with stopped_by_signals_and_dead_threads(loop.stop):
            link.open()  # Only now, since whoever sees `online` may send a signal at once.
            loop.run()
    if mute.error:
        raise VoxgaugeError(f"{mute.error}; the next start may not be muted as this one was")


def run_dashboard(settings: Settings, login: Login | None, access: Access) -> None:
    """For every device on the broker, until Ctrl-C or SIGTERM. Call it on the main thread."""
    from voxgauge.dashboard.broker_relay import BrokerRelay

    folders = {}
    if settings.state_dir:
        with snapshot(settings.state_dir) as database:
            folders[settings.id or device_value(database, "id")] = settings.state_dir
    wakeup, (address, tls) = Wakeup(), _broker(settings)
    with (
        stopped_by_signals_and_dead_threads(wakeup.set),
        _dashboard(access, BrokerRelay(address, login, tls), folders),
    ):
        wakeup.wait(_FOREVER_S)


def _scorer(settings: Settings) -> Scorer:
    return Scorer(
        models=settings.model,
        include_declined=True,
        hearing_loss=settings.hearing_loss,
        full_scale_db_spl=settings.full_scale_db_spl,
        ears=settings.ears,
        target=settings.target,
        backend=Backend(settings.backend, settings.delegate),
    )


def _reference_trials(
    settings: Settings, scorer: Scorer, stack: ExitStack
) -> ReferenceTrials | None:
    if settings.reference_dir is None:
        return None
    if all(spec.kind != "hearing" for spec in scorer.specs.values()):
        raise SettingsError("reference_dir is for a rig: add --model hearing")
    worker = stack.enter_context(ThreadPoolExecutor(1, "rating"))
    return ReferenceTrials(settings.reference_dir, settings.ears, worker)


def _open_store(settings: Settings, scorer: Scorer) -> Store:
    folder, limit_mb = settings.state_folder, settings.store_limit_mb
    store = Store(folder, zone=settings.time_zone, limit_mb=limit_mb, recover=True)
    with suppress(sqlite3.OperationalError):  # A full disk must not stop the start.
        if trended := next((spec for spec in scorer.specs.values() if spec.trend), None):
            store.note_trend_model(trended.name)
        if settings.broker:
            store.note_connection(_connection(settings, store), scorer.specs)
    return store


def _connection(settings: Settings, store: Store) -> dict[str, object]:
    """What `erase` needs to clear the broker's retained topics."""
    names = ("password_file", "ca_file", "cert_file", "key_file")
    files = {name: path.absolute() for name in names if (path := getattr(settings, name))}
    device = settings.id or store.default_device_id
    return {"broker": settings.broker, "id": device, "username": settings.username, **files}


def _plans(settings: Settings) -> PlanBook:
    """A plan that was set by command stands until the settings' file is edited again."""
    try:
        plans = PlanBook.load(settings.state_folder)
    except SettingsError as error:
        # Refusing to start would also take away the dashboard, where it can be put right.
        log.error("%s", error)
        plans = PlanBook()
    if settings.plan is None:
        return plans
    plan = read_plan(settings.plan)
    edited_at = datetime.fromtimestamp(settings.plan.stat().st_mtime, UTC)
    if plan != plans.current and (plans.changed_at is None or plans.changed_at < edited_at):
        plans = plans.set(plan, datetime.now(UTC))
        plans.save(settings.state_folder)
    elif plan != plans.current:
        log.warning("%s is not used, since a plan was set after its last edit", settings.plan)
    return plans


def _microphone(settings: Settings, source: Source) -> str:
    """Asked for each time, since a microphone's name is known only once it has opened."""
    return settings.microphone_name or source.name


def _picked_channels(settings: Settings) -> str:
    """Another channel of a file is another recording."""
    picked = settings.ears or settings.channel
    return f"/{picked}" if picked else ""


def _origin(settings: Settings, source: Source) -> Origin:
    if source.live:
        return Origin(microphone=_microphone(settings, source))
    name = settings.input.name if settings.input and not settings.piped else None
    audio = source.digest if isinstance(source, FileSource) else source.recording_id
    return Origin(
        microphone=_microphone(settings, source),
        recording=audio + _picked_channels(settings),
        name=name and name.encode(errors="replace").decode(),
        began=source.time_at(0),
        dated=settings.recorded_at is not None,
        day_only=settings.recorded_day_only,
    )


def _broker(settings: Settings) -> tuple[Address, ssl.SSLContext | None]:
    address = settings.broker or settings.listen.from_here()
    if not address.encrypted:
        return address, None
    return address, tls_context(settings.ca_file, settings.cert_file, settings.key_file)


def _dashboard(
    access: Access, relay: Relay, folders: dict[str, Path]
) -> AbstractContextManager[None]:
    from voxgauge.dashboard.server import serve_dashboard

    return serve_dashboard(access, relay, folders)


def _link(
    settings: Settings, login: Login | None, device: str, inbox: Inbox, wakeup: Wakeup
) -> Link:
    address, tls = _broker(settings)
    return Link(
        address,
        wakeup,
        prefix=f"voxgauge/{device}",
        client_id=f"voxgauge-{device}",
        login=login,
        tls=tls,
        birth_topic=BIRTH_TOPIC if settings.home_assistant else None,
        on_command=inbox.offer,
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


def _open_view(models: list[str], stack: ExitStack) -> tuple[Receiver, float]:
    """Also says how often it wants the input's level."""
    if not sys.stdout.isatty():
        return LineView(), math.inf
    from rich.live import Live

    from voxgauge.monitor.views.terminal import LEVEL_EVERY_S, TerminalView

    return TerminalView(stack.enter_context(Live(auto_refresh=False)), models), LEVEL_EVERY_S
