"""Adds recordings to a history, lists what it holds, and removes mistakes.

All of it works beside a running monitor, which then tells its subscribers.
"""

from voxgauge.recordings.importing import Imported, Importer
from voxgauge.recordings.listing import Listed, find_recordings, list_recordings, remove_recordings

__all__ = [
    "Imported",
    "Importer",
    "Listed",
    "find_recordings",
    "list_recordings",
    "remove_recordings",
]
