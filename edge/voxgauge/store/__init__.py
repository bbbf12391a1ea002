"""The device's record in SQLite: every summary, daily totals, the outbox, and lasting state."""

from voxgauge.store.database import STORE_FILE, is_damage
from voxgauge.store.origin import Origin
from voxgauge.store.queries import history_zone
from voxgauge.store.store import Store

__all__ = ["STORE_FILE", "Origin", "Store", "history_zone", "is_damage"]
