"""The one rule for two summaries with the same id, on a device and in a fleet's database."""

from typing import NamedTuple

from voxgauge.messages import Removal, Summary

ROUNDING_S = 0.001


class Version(NamedTuple):
    revision: int
    length_s: float

    @classmethod
    def of(cls, message: Summary | Removal) -> "Version":
        if isinstance(message, Removal):
            return cls(message.revision, 0.0)
        return cls(message.revision, (message.end - message.start).total_seconds())

    def replaces(self, old: "Version") -> bool:
        """The higher revision stands. Of equal ones the later does, unless it is shorter.

        A shorter one comes from an import that was interrupted.
        """
        if self.revision != old.revision:
            return self.revision > old.revision
        return self.length_s > old.length_s - ROUNDING_S
