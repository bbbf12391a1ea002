"""Times the trend, the history and the report on years of every task, and of other speech.

uv run benchmarks/history_speed.py
"""

import argparse
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from voxgauge import Scorer
from voxgauge.dashboard.history_page import stored_history
from voxgauge.report import report_csv, report_html
from voxgauge.store import Origin, Store, queries
from voxgauge.store.database import snapshot
from voxgauge.trends import History, fill_simulated

MINUTES_A_DAY = 10


def fill(folder: Path, days: int) -> None:
    """The shipped plan on most days, and then minutes of the enrolled voice."""
    fill_simulated(folder, *Scorer().specs.values(), days=days)
    with snapshot(folder) as database:
        talks = [each for each in queries.counted_summaries(database) if each.task == "speech"]
    outside = {"kind": "minute", "session": None, "speaker": "enrolled", "course": []}
    minutes = (
        replace(
            talk,
            id=f"{talk.id}/{minute}",
            start=talk.end + timedelta(minutes=minute),
            end=talk.end + timedelta(minutes=minute + 1),
            **outside,
        )
        for talk in talks
        for minute in range(MINUTES_A_DAY)
    )
    with closing(Store(folder)) as store:
        store.add(minutes, Origin(microphone="simulated"), queue=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=float, default=10)
    with TemporaryDirectory() as folder:
        fill(Path(folder), round(365 * parser.parse_args().years))
        history = History(folder)
        jobs = {
            "trend": history.trend,
            "periods": history.periods,
            "100 sittings": history.sittings,
            "report": lambda: report_html(history),
            "History page": lambda: stored_history(history, 90),
            "CSV by day": lambda: report_csv(history),
            "CSV by week": lambda: report_csv(history, by="week"),
            "CSV by session": lambda: report_csv(history, by="session"),
        }
        for name, job in jobs.items():
            began = time.process_time()
            job()
            print(f"{name:15}{1000 * (time.process_time() - began):6.0f} ms of CPU")


if __name__ == "__main__":
    main()
