"""Adds, replaces, moves and removes summaries, and keeps the daily totals in step."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from voxgauge.messages import Summary
from voxgauge.store import rows, unfamiliar
from voxgauge.store.days import add_to_days, midnight, recount_days_of
from voxgauge.store.origin import UNFAMILIAR, Origin, basis_of
from voxgauge.store.overlap import fresh_part, uncover
from voxgauge.store.recordings import StoredRecording, find_copies, recording_id, save_recording
from voxgauge.store.revisions import ROUNDING_S, Version
from voxgauge.store.rows import Row, encode_record, select_rows

log = logging.getLogger(__name__)


class Changes:
    """The changes of one transaction. `finish` brings the daily totals up to date."""

    def __init__(self, database: sqlite3.Connection, zone: ZoneInfo) -> None:
        self._db, self._zone = database, zone
        self._added: dict[int, datetime] = {}  # Each start, by seq.
        self._touched: list[datetime] = []  # The days of these times must be added up afresh.

    def add(self, summaries: Iterable[Summary], origin: Origin) -> list[Summary]:
        """Returns them as they are stored, which may be as they were stored before."""
        recording = self._register(origin) if origin.recording else None
        stored = []
        for summary in summaries:
            sitting, timed = summary.session, origin.timed
            if recording and (sitting is None or origin.samples):
                sitting, timed = recording.id, recording.stated == "time"
                summary = _as_part_of(recording, summary, origin)
            basis = basis_of(summary, recorded=recording is not None)
            if basis == "practice" and summary.unfamiliar_voice and summary.speech_s:
                basis = UNFAMILIAR
            new = Row(summary, origin.microphone, basis, sitting, timed)
            stored.append(self._put(new, origin, recording))
        if recording and origin.samples:
            self._drop_leftovers(recording.id, stored)
        for summary in stored:
            if summary.unfamiliar_voice:
                self._touched += unfamiliar.confirm(self._db, summary, self._zone)
        return stored

    def remove(self, sitting: str) -> int:
        """Returns the number of its summaries."""
        summaries = [row.summary for row in select_rows(self._db, "WHERE sitting = ?", sitting)]
        self._delete(summaries)
        self._db.execute("DELETE FROM recordings WHERE id = ?", (sitting,))
        self._db.execute("DELETE FROM comparisons WHERE sitting = ?", (sitting,))
        return len(summaries)

    def keep_stated_days(self, former_zone: ZoneInfo, zone: ZoneInfo) -> None:
        """After a change of zone, a recording that has only a date must stay on that date."""
        for row in self._db.execute("SELECT * FROM recordings WHERE stated = 'day'").fetchall():
            if (old := StoredRecording(*row)).began is not None:
                day = datetime.fromtimestamp(old.began, former_zone).date()
                self._move(old, old._replace(began=midnight(day, zone)))

    def finish(self) -> None:
        if self._touched:
            recount_days_of(self._db, [*self._touched, *self._added.values()])
        else:
            add_to_days(self._db, self._added)

    def _register(self, origin: Origin) -> StoredRecording:
        """The same audio is one recording. A stated date moves it, and a guessed one does not."""
        audio = origin.recording or ""
        given = StoredRecording(
            id=recording_id(audio),
            audio=audio,
            samples=origin.samples,
            name=origin.name,
            began=origin.began.timestamp() if origin.began else None,
            stated="time" if origin.timed else "day" if origin.dated else "nothing",
            added_at=time.time(),
        )
        if not (copies := find_copies(self._db, origin)):
            save_recording(self._db, given)
            return given
        for extra in copies[1:]:
            self.remove(extra.id)
        old = copies[0]
        new = old._replace(samples=given.samples or old.samples, name=given.name or old.name)
        if origin.dated and origin.began and (old.began, old.stated) != (given.began, given.stated):
            new = new._replace(began=given.began, stated=given.stated, added_at=given.added_at)
        self._move(old, new)
        return new

    def _move(self, old: StoredRecording, new: StoredRecording) -> None:
        if new != old:
            save_recording(self._db, new)
        if old.began is None or new.began is None:
            return
        if (old.began, old.stated) != (new.began, new.stated):
            before = select_rows(self._db, "WHERE sitting = ? ORDER BY start_time", old.id)
            # While it moves, it must not count as overlapping itself.
            self._db.execute("UPDATE summaries SET dated = 0 WHERE sitting = ?", (old.id,))
            self._touched += uncover(self._db, [row.summary for row in before])
            for row in before:
                summary = rows.shifted(row.summary, new.began - old.began)
                moved = row._replace(summary=summary, timed=new.stated == "time")
                rows.revise(self._db, self._with_fresh_part(moved))
                self._db.execute("DELETE FROM doubtful_times WHERE seq = ?", (summary.seq,))
                self._touched += [row.summary.start, summary.start]

    def _put(self, new: Row, origin: Origin, recording: StoredRecording | None) -> Summary:
        summary = new.summary
        placed = recording is not None and origin.began is not None
        earlier = self._same_audio(new) if placed else []
        earlier = earlier or select_rows(self._db, "WHERE id = ?", summary.id)
        if not earlier:
            stored = rows.insert(self._db, self._with_fresh_part(new) if recording else new).summary
            self._added[stored.seq] = stored.start
            if clock := origin.doubtful_clock:
                query = "REPLACE INTO doubtful_times VALUES (?, ?, ?, NULL)"
                self._db.execute(query, (stored.seq, clock.boot, clock.booted_at))
            return stored
        old = earlier[0].summary
        summary = replace(summary, id=old.id, seq=old.seq, revision=old.revision)
        later_s = (summary.start - old.start).total_seconds()
        if not placed:  # The stored time may have been corrected since.
            summary, later_s = rows.shifted(summary, -later_s), 0
        same_content = encode_record(replace(summary, time=old.time)) == encode_record(old)
        unchanged = same_content and new.microphone == earlier[0].microphone
        only_a_part = later_s > ROUNDING_S or not Version.of(summary).replaces(Version.of(old))
        if unchanged or (only_a_part and not origin.samples):
            return old
        self._delete([row.summary for row in earlier[1:]])
        new = new._replace(summary=summary, fresh=earlier[0].fresh)
        if recording and (summary.start, summary.end, summary.task) != (
            old.start,
            old.end,
            old.task,
        ):
            self._db.execute("UPDATE summaries SET fresh = 0, dated = 0 WHERE seq = ?", (old.seq,))
            self._touched += uncover(self._db, [old])
            new = self._with_fresh_part(new)
        self._touched += [old.start, summary.start]
        return rows.revise(self._db, new).summary

    def _same_audio(self, new: Row) -> list[Row]:
        """What the same model said before about this part of the recording, under any id."""
        summary = new.summary
        found = select_rows(
            self._db,
            "INDEXED BY by_sitting WHERE sitting = ? AND model = ? AND model_version = ?"
            " AND start_time < ? AND end_time > ? ORDER BY start_time",
            *(new.sitting, summary.model, summary.model_version),
            *(summary.end.timestamp() - ROUNDING_S, summary.start.timestamp() + ROUNDING_S),
        )
        return [row for row in found if _rater(row.summary) == _rater(summary)]

    def _drop_leftovers(self, sitting: str, whole: Sequence[Summary]) -> None:
        raters, kept = set(map(_rater, whole)), {summary.id for summary in whole}
        held = [row.summary for row in select_rows(self._db, "WHERE sitting = ?", sitting)]
        self._delete([each for each in held if _rater(each) in raters and each.id not in kept])

    def _delete(self, summaries: Sequence[Summary]) -> None:
        rows.delete(self._db, summaries)
        self._touched += [*(each.start for each in summaries), *uncover(self._db, summaries)]

    def _with_fresh_part(self, row: Row) -> Row:
        fresh = fresh_part(self._db, row.summary) if row.timed else 1.0
        if fresh < 1:
            log.warning(
                "%s: %.0f%% of this time is in the history already, and is not counted again",
                f"{row.summary.start.astimezone(self._zone):%Y-%m-%d %H:%M:%S}",
                100 * (1 - fresh),
            )
        return row._replace(fresh=fresh)


def _as_part_of(recording: StoredRecording, summary: Summary, origin: Origin) -> Summary:
    """At the time that the history has for the recording, and under its id."""
    if origin.began and recording.began is not None:
        summary = rows.shifted(summary, recording.began - origin.began.timestamp())
    return replace(summary, session=recording.id) if summary.session else summary


def _rater(summary: Summary) -> tuple[object, ...]:
    """A hearing model gives the same audio another score for another listener."""
    return summary.model, summary.model_version, summary.hearing_loss, summary.full_scale_db_spl
