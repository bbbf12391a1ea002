"""voxgauge erase"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.cli import _history, options
from voxgauge.cli.output import complain
from voxgauge.errors import VoxgaugeError
from voxgauge.system.text import printable

if TYPE_CHECKING:
    from voxgauge.settings import Settings
    from voxgauge.store.erasure import Erased


@click.command()
@_history.place
@_history.yes
@click.option("--broker", metavar="URL", help="Default: the one that the monitor last used.")
@click.option("--id", metavar="NAME", help="The device's id there. Default: the last one.")
@options.broker_login
def erase(config: Path | None, yes: bool, **flags: Any) -> None:
    """Delete the user's history, name, plan, enrolled voice and calibrations, for good.

    Stop the monitor first. The broker's retained topics are cleared too. What subscribers stored,
    and saved reports, are not reached.
    """
    from voxgauge.store.erasure import check_erasable, erase_user_data

    settings = _history.settings_of(config, flags)
    folder = settings.state_folder
    check_erasable(folder)
    shown = printable(str(folder))
    if not yes:
        _history.confirm(
            f"Delete the history and enrolled voice in {shown} for good?",
            f"this deletes the history in {shown} for good",
        )
    erased = erase_user_data(folder)
    print(f"Erased {shown}. Summaries deleted: {erased.summaries}.")
    try:
        _clear_broker(settings, erased, {name: value for name, value in flags.items() if value})
    except VoxgaugeError as error:
        complain(f"retained topics may still hold scores, since {error}; run erase again later")


def _clear_broker(settings: "Settings", erased: "Erased", flags: dict[str, Any]) -> None:
    """The embedded broker needs nothing, since it forgets everything when the monitor stops."""
    from voxgauge.messages import retained_leaves
    from voxgauge.models.bundle import shipped_models
    from voxgauge.mqtt.address import tls_context
    from voxgauge.mqtt.clearing import clear_retained
    from voxgauge.settings import load_login, load_settings

    last = erased.connection
    if settings.broker is None and last.get("broker"):
        settings = load_settings(last | flags, {})
    if (address := settings.broker) is None:
        return
    if not (device := settings.id or last.get("id") or erased.device_id):
        raise VoxgaugeError("the device's id is lost (give --id)")
    files = settings.ca_file, settings.cert_file, settings.key_file
    models = {*shipped_models(), *erased.models}
    topics = [f"voxgauge/{device}/{leaf}" for leaf in retained_leaves(sorted(models))]
    tls = tls_context(*files) if address.encrypted else None
    clear_retained(address, load_login(settings, os.environ), tls, topics)
    print(f"Cleared the retained topics of {device} on {address}.")
