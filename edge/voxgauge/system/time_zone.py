"""The zone in which the user's days and weeks begin."""

import logging
from zoneinfo import ZoneInfo

import tzlocal

from voxgauge.errors import SettingsError

log = logging.getLogger(__name__)


def named_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError) as error:
        raise SettingsError(f"{name!r} is not a time zone such as Europe/Oslo") from error


def system_zone() -> ZoneInfo:
    try:
        if not (name := tzlocal.get_localzone_name()):
            log.warning("the system names no time zone, so days are in UTC; see --time-zone")
        return ZoneInfo(name or "UTC")
    except (LookupError, ValueError, OSError) as error:
        raise SettingsError(
            "the system's time zone has no name that is known; give one, as --time-zone Europe/Oslo"
        ) from error
