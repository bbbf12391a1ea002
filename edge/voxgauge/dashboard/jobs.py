"""What the worker can be asked for, and its side of the exchange: one line of JSON each way."""

import sys
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.messages import Trend
from voxgauge.store.database import snapshot
from voxgauge.system.process import lower_priority
from voxgauge.trends import History

MOST_TRIALS = 5000


class StoredHistory(Struct, tag=True):
    folder: str
    days: int | None


class PublishedHistory(Struct, tag=True):
    trend: Trend | None


class ReportFile(Struct, tag=True):
    folder: str
    first: date | None
    last: date | None
    by: str  # The rows of a table, or empty for the page.


class StoredTrials(Struct, tag=True):
    folder: str
    model: str


Job = StoredHistory | PublishedHistory | ReportFile | StoredTrials


class Answer(Struct):
    text: str
    failed: bool = False
    mistake: bool = False  # The request was at fault.


def _trials(job: StoredTrials) -> str:
    """A JSON list of the latest sessions' summaries, the oldest first."""
    with snapshot(Path(job.folder)) as database:
        rows = database.execute(
            "SELECT CAST(message AS TEXT) AS json FROM summaries"
            " WHERE model = ? AND sitting IS NOT NULL AND json_extract(json, '$.kind') = 'session'"
            " ORDER BY start_time DESC LIMIT ?",
            (job.model, MOST_TRIALS),
        ).fetchall()
    return f"[{','.join(message for (message,) in reversed(rows))}]"


def _do(job: Job) -> str:
    if isinstance(job, StoredTrials):
        return _trials(job)
    from voxgauge.dashboard.history_page import published_history, stored_history
    from voxgauge.report import report_csv, report_html

    match job:
        case StoredHistory():
            return stored_history(History(job.folder), job.days)
        case PublishedHistory():
            return published_history(job.trend)
        case ReportFile(by=""):
            return report_html(History(job.folder), job.first, job.last)
    return report_csv(History(job.folder), job.first, job.last, by=job.by)


if __name__ == "__main__":
    lower_priority()  # Scoring comes first.
    for line in sys.stdin.buffer:
        try:
            answer = Answer(_do(msgspec.json.decode(line, type=Job)))
        except VoxgaugeError as error:
            answer = Answer(str(error), failed=True, mistake=isinstance(error, SettingsError))
        sys.stdout.buffer.write(msgspec.json.encode(answer) + b"\n")
        sys.stdout.flush()
