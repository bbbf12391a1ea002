"""Runs the checks in order, with the microphone and broker to itself or through a monitor."""

from collections.abc import Callable, Iterator

from voxgauge.dashboard.access import Access
from voxgauge.doctor.broker import judge_connection, try_broker
from voxgauge.doctor.finding import Finding
from voxgauge.doctor.microphone import judge_microphone, portaudio_fault, try_microphone
from voxgauge.doctor.running import watch_monitor
from voxgauge.doctor.sound import SpeechSample, judge_clipping, judge_level
from voxgauge.doctor.system import check_clock, check_disk, check_models
from voxgauge.errors import VoxgaugeError
from voxgauge.mqtt.address import Login
from voxgauge.settings import Settings
from voxgauge.system.clock import clock_synced
from voxgauge.system.state_folder import in_use


def examine(
    settings: Settings,
    login: Login | None,
    access: Access,
    *,
    patience_s: float,
    prompt: Callable[[], None],
) -> Iterator[Finding]:
    """`prompt` is called when the user should speak, for up to `patience_s`."""
    folder = settings.state_folder
    yield check_models(settings)
    yield check_clock(clock_synced(), settings.time_zone)
    sample, store_error = SpeechSample(), None
    if not in_use(folder):
        yield try_broker(settings, login)
        yield try_microphone(settings, sample, patience_s=patience_s, prompt=prompt)
    else:
        # It holds the microphone, and a second login with its account could throw it off.
        try:
            seen = watch_monitor(access, folder, sample, patience_s=patience_s, prompt=prompt)
        except VoxgaugeError as error:
            fix = "Give doctor the monitor's settings, or stop the monitor and run doctor again."
            yield Finding("broker", "skipped", str(error), fix)
            yield Finding("microphone", "skipped", "the running monitor holds it")
        else:
            yield judge_connection(seen.broker, seen.broker_fault)
            if health := seen.health:
                store_error = health.store_error
                detail = f"{health.source!r} is {health.microphone}, says the running monitor"
                if health.microphone == "missing":
                    detail = portaudio_fault() or detail
                yield judge_microphone(health.microphone, detail, muted=health.muted)
            else:
                yield Finding("microphone", "skipped", "the running monitor has not reported")
    yield judge_level(sample)
    yield judge_clipping(sample)
    yield check_disk(folder, store_error)
