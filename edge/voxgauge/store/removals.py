"""The removals that the history remembers."""

import sqlite3

from voxgauge.messages import Removal
from voxgauge.store.rows import decode_removal


def latest_removals(database: sqlite3.Connection, most: int) -> list[Removal]:
    """The oldest first."""
    found = database.execute(
        "SELECT message FROM removals"
        " ORDER BY json_extract(CAST(message AS TEXT), '$.time') DESC LIMIT ?",
        (most,),
    )
    return [decode_removal(message) for (message,) in found][::-1]
