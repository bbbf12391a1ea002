"""What the worker can be asked for, and its side of the exchange: one line of JSON each way."""

import sys
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from voxgauge.dashboard.trials import TrialAnalysis
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.messages import Trend
from voxgauge.system.process import lower_priority
from voxgauge.trends import History


class StoredHistory(Struct, tag=True):
    folder: str
    days: int | None


class PublishedHistory(Struct, tag=True):
    trend: Trend | None


class ReportFile(Struct, tag=True):
    """The first line of its answer is the file's name."""

    folder: str
    first: date | None
    last: date | None
    by: str  # The rows of a table, or empty for the page.


class StoredRecordings(Struct, tag=True):
    folder: str
    last: date | None
    limit: int
    imported: bool


class UploadedFile(Struct, tag=True):
    folder: str
    file: str
    name: str
    task: str
    date: str
    prompt: str


Job = (
    StoredRecordings | UploadedFile | StoredHistory | PublishedHistory | ReportFile | TrialAnalysis
)


class Answer(Struct):
    text: str
    failed: bool = False
    mistake: bool = False  # The request was at fault.


def _do(job: Job) -> str:
    if isinstance(job, TrialAnalysis):
        from voxgauge.dashboard.trials_page import analyse

        return analyse(job)
    if isinstance(job, UploadedFile):
        from voxgauge.dashboard.uploads import add_upload

        about = {"name": job.name, "day": job.date, "task": job.task, "prompt": job.prompt}
        return msgspec.json.encode(add_upload(Path(job.folder), Path(job.file), **about)).decode()
    from voxgauge.dashboard.history_page import published_history, stored_history
    from voxgauge.dashboard.recordings_page import stored_recordings
    from voxgauge.report import report_csv, report_file_name, report_html

    match job:
        case StoredHistory():
            return stored_history(History(job.folder), job.days)
        case PublishedHistory():
            return published_history(job.trend)
        case StoredRecordings():
            return stored_recordings(Path(job.folder), job.last, job.limit, imported=job.imported)
    history = History(job.folder)
    if job.by:
        text = report_csv(history, job.first, job.last, by=job.by)
    else:
        text = report_html(history, job.first, job.last)
    return f"{report_file_name(history, job.by)}\n{text}"


if __name__ == "__main__":
    lower_priority()  # Scoring comes first.
    for line in sys.stdin.buffer:
        try:
            answer = Answer(_do(msgspec.json.decode(line, type=Job)))
        except VoxgaugeError as error:
            answer = Answer(str(error), failed=True, mistake=isinstance(error, SettingsError))
        sys.stdout.buffer.write(msgspec.json.encode(answer) + b"\n")
        sys.stdout.flush()
