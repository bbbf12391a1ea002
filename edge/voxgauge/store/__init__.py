"""The device's record in SQLite: every summary, daily totals, the outbox, and lasting state."""

from voxgauge.store.database import STORE_FILE
from voxgauge.store.origin import Origin
from voxgauge.store.store import Store

__all__ = ["STORE_FILE", "Origin", "Store"]
