"""Which devices a collector covers, and which device a topic belongs to.

A device's root is `voxgauge/<id>`. A bridge may put levels before that, and they
become part of its name: `north/voxgauge/kitchen` is the device `north/kitchen`.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from voxgauge.errors import SettingsError
from voxgauge.system.text import NAME_PATTERN

EVERY_DEVICE = "voxgauge/+"
# `status` is first, so that its retained value is known when the others arrive.
_LEAVES = ("status", "summary/+", "removed", "health", "trend")
_SITE = rf"(?:{NAME_PATTERN}/){{0,4}}"
_FILTER = re.compile(rf"({_SITE})voxgauge/(?:#|({NAME_PATTERN}|\+)(?:/|/#|/summary/[+#])?)")
_TOPIC = re.compile(
    rf"({_SITE})voxgauge/({NAME_PATTERN})/(?:(status|health|trend|removed)|summary/({NAME_PATTERN}))"
)


class Topic(NamedTuple):
    site: str  # Empty, or ends with a slash.
    id: str
    kind: str
    model: str | None  # Of a summary.

    @property
    def device(self) -> str:
        return self.site + self.id

    @property
    def roots(self) -> set[str]:
        """The two filters that can cover it."""
        return {f"{self.site}voxgauge/{self.id}", self.site + EVERY_DEVICE}


def parse_topic(topic: str) -> Topic | None:
    match = _TOPIC.fullmatch(topic)
    return Topic(match[1], match[2], match[3] or "summary", match[4]) if match else None


def parse_filter(text: str) -> str:
    """The root that a filter names, however much of the rest of the topic was spelled out."""
    if match := _FILTER.fullmatch(text.strip()):
        return f"{match[1]}voxgauge/{match[2] or '+'}"
    raise SettingsError(
        f"topic {text!r} must name whole devices, as voxgauge/+, voxgauge/kitchen or"
        " north/voxgauge/+; + stands for a whole level, and $share is not supported"
    )


def subscriptions(roots: Iterable[str]) -> list[str]:
    return [f"{root}/{leaf}" for root in sorted(roots) for leaf in _LEAVES]


def command_topic(device: str) -> str:
    site, slash, name = device.rpartition("/")
    return f"{site}{slash}voxgauge/{name}/command"
