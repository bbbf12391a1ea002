"""Times the trend, the history and the report on five years of daily use."""

import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from voxgauge import Scorer
from voxgauge.report import report_csv, report_html
from voxgauge.store import Origin, Store
from voxgauge.trends import History, fill_simulated

DAYS = 5 * 365
MINUTES_A_DAY = 100


def fill(folder: Path) -> None:
    """A session on most days, and then minutes of the enrolled voice."""
    fill_simulated(folder, *Scorer().specs.values(), days=DAYS)
    with closing(Store(folder)) as store:
        store.requeue(0)
        sessions = store.outbox(DAYS)
        outside = {"kind": "minute", "session": None, "speaker": "enrolled", "course": []}
        minutes = (
            replace(
                session,
                id=f"{session.id}/{minute}",
                start=session.end + timedelta(minutes=minute),
                end=session.end + timedelta(minutes=minute + 1),
                **outside,
            )
            for session in sessions
            for minute in range(MINUTES_A_DAY)
        )
        store.add(minutes, Origin(microphone="simulated"), queue=False)


def main() -> None:
    with TemporaryDirectory() as folder:
        fill(Path(folder))
        history = History(folder)
        jobs = {
            "trend": history.trend,
            "periods": history.periods,
            "100 sittings": history.sittings,
            "page": lambda: report_html(history),
            "CSV by day": lambda: report_csv(history),
            "CSV by session": lambda: report_csv(history, by="session"),
        }
        for name, job in jobs.items():
            began = time.process_time()
            job()
            print(f"{name:15}{1000 * (time.process_time() - began):6.0f} ms of CPU")


if __name__ == "__main__":
    main()
