"""The models, the clock and the disk."""

import os
import shutil
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from voxgauge.doctor.finding import Finding
from voxgauge.errors import BundleError, VoxgaugeError
from voxgauge.models.backend import Backend
from voxgauge.scoring.scorer import Scorer
from voxgauge.settings import Settings
from voxgauge.store.database import STORE_FILE, snapshot
from voxgauge.system.time_zone import system_zone

_FULL_MB, _LOW_MB = 20, 300
_FREE_SPACE = "Free some space: sudo apt clean; sudo journalctl --vacuum-size=50M."


def check_models(settings: Settings) -> Finding:
    try:
        backend = Backend(settings.backend, settings.delegate)
        specs = Scorer(models=settings.model, backend=backend).specs
    except BundleError as error:
        fix = "Correct the model setting, or install voxgauge again if a shipped model is damaged."
        return Finding("models", "failed", str(error), fix)
    except VoxgaugeError as error:
        return Finding("models", "failed", str(error), "Set backend to cpu, and unset delegate.")
    names = ", ".join(f"{name} {spec.version}" for name, spec in specs.items())
    return Finding("models", "ok", f"{names}: known answers are right on {backend.name}")


def check_clock(synced: bool | None, zone: ZoneInfo | None) -> Finding:
    try:
        zone = zone or system_zone()
    except VoxgaugeError as error:
        return Finding("clock", "failed", str(error), "Run `sudo timedatectl set-timezone ZONE`.")
    now = f"{datetime.now(zone):%Y-%m-%d %H:%M} in {zone.key}"
    if synced:
        return Finding("clock", "ok", f"{now}, synchronized")
    if synced is None:
        return Finding("clock", "skipped", f"{now}; this system does not say if it is synchronized")
    fix = "Connect the network and run `sudo timedatectl set-ntp true`, or fit a clock battery."
    return Finding("clock", "warning", f"{now}, not synchronized, so dates may be wrong", fix)


def check_disk(folder: Path, store_error: str | None) -> Finding:
    """`store_error` is a running monitor's."""
    folder = folder.absolute()
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    store = folder / STORE_FILE
    stored = os.access(store, os.F_OK)
    usable = nearest.is_dir() and os.access(nearest, os.R_OK | os.W_OK | os.X_OK)
    if not usable or (stored and not os.access(store, os.W_OK)):
        fix = "Give it to this user with chown -R, or set state_dir. A worn card turns read-only."
        return Finding("disk", "failed", f"cannot write in {folder}", fix)
    free_mb = shutil.disk_usage(nearest).free // 10**6
    detail = f"{free_mb:,} MB free for {folder}"
    if store_error:
        detail += f", and the monitor cannot write ({store_error})"
    if store_error or free_mb < _FULL_MB:
        return Finding("disk", "failed", detail, _FREE_SPACE)
    if stored and (damage := _damage(folder)):
        fix = "If it is damaged, put a backup in its place, or move it aside to begin afresh."
        return Finding("disk", "failed", damage, fix)
    if free_mb < _LOW_MB:
        return Finding("disk", "warning", detail, _FREE_SPACE)
    return Finding("disk", "ok", detail)


def _damage(folder: Path) -> str | None:
    try:
        with snapshot(folder) as database:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except VoxgaugeError as error:
        return str(error)
    return None if verdict == "ok" else f"{folder / STORE_FILE}: is damaged"
