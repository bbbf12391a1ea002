"""Writes batches of reports to PostgreSQL, each in one transaction."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
import psycopg
from msgspec.structs import asdict

from voxgauge.fleet.batch import Batch, Device, Place
from voxgauge.fleet.reports import Refusal, Report
from voxgauge.fleet.schema import migrate
from voxgauge.messages import Removal, Summary
from voxgauge.store.origin import basis_of
from voxgauge.store.revisions import Version

# A server that vanishes without closing the connection is noticed within a minute.
_DEFAULTS = {
    "application_name": "voxgauge collect",
    "client_encoding": "utf8",
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "tcp_user_timeout": 60_000,
}
_PREPARE_SESSION = """
    SET TIME ZONE 'UTC';
    SET default_transaction_isolation = 'read committed';
    SET jit = off;
    -- A collector that vanishes must not keep its devices locked.
    SET idle_in_transaction_session_timeout = '1min';
    -- What is acknowledged must be on disk.
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""
_COLUMNS = """
    SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
    WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped
"""
_ADD_DEVICES = """
    INSERT INTO voxgauge.devices (device) SELECT jsonb_array_elements_text(%s::jsonb)
    ON CONFLICT DO NOTHING
"""
# The lock lets copies overlap. They take it in one order, so they cannot deadlock.
_LOCK_DEVICES = """
    SELECT to_json(devices)::text FROM voxgauge.devices
    WHERE device = ANY (ARRAY(SELECT jsonb_array_elements_text(%s::jsonb)))
    ORDER BY device FOR UPDATE
"""
_FIND_STORED = """
    WITH known AS NOT MATERIALIZED (
        SELECT id, coalesce(revision, 0), extract(epoch FROM end_time - start_time)::float8,
            device, generation, seq FROM voxgauge.summaries
        UNION ALL SELECT id, revision, 0, device, generation, seq FROM voxgauge.removals
    )
    SELECT stored.* FROM json_to_recordset(%s::json)
        AS new (device text, id text, generation integer, seq bigint),
    LATERAL (
        SELECT * FROM known WHERE (device, id) = (new.device, new.id)
        UNION ALL
        SELECT * FROM known WHERE (device, generation, seq) = (new.device, new.generation, new.seq)
    ) AS stored
"""
_UPSERT = """
    INSERT INTO {table} AS old SELECT * FROM json_populate_recordset(NULL::{table}, %s::json)
    ON CONFLICT ({key}) DO UPDATE SET ({columns}) = ({excluded})
"""
_DELETE = """
    DELETE FROM {table} AS old USING json_to_recordset(%s::json) AS new (device text, id text)
    WHERE (old.device, old.id) = (new.device, new.id)
"""
_CAUSED_BY_DATA = (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded)


def connect(parameters: Mapping[str, Any]) -> psycopg.Connection:
    # A plan prepared while the tables were empty would go on scanning them.
    options: dict[str, Any] = {**_DEFAULTS, **parameters}
    return psycopg.connect(autocommit=True, prepare_threshold=None, **options)


class Database:
    def __init__(self, connection: psycopg.Connection) -> None:
        self._connection = connection
        connection.execute(_PREPARE_SESSION)
        migrate(connection)
        self._write_devices = self._upsert("voxgauge.devices", "device")
        self._write_summaries = self._upsert("voxgauge.summaries", "device, id")
        self._write_removals = self._upsert("voxgauge.removals", "device, id")

    def record(self, reports: Sequence[Report]) -> tuple[dict[str, int], list[Report]]:
        """All is committed when it returns, with each `from_seq` to ask for, and the refusals."""
        try:
            with self._connection.transaction():
                asks = self._write(reports)
            return asks, [each for each in reports if isinstance(each.content, Refusal)]
        except _CAUSED_BY_DATA as error:
            # Offered again it would fail again, and hold up the whole fleet. Find it by halving.
            if middle := len(reports) // 2:
                first, second = self.record(reports[:middle]), self.record(reports[middle:])
                return first[0] | second[0], first[1] + second[1]
            if isinstance(reports[0].content, Refusal):
                return {}, list(reports)
            cause = f"the database would not take a message ({type(error).__name__})"
            return self.record([Report(reports[0].device, Refusal(cause))])

    def _write(self, reports: Sequence[Report]) -> dict[str, int]:
        now = datetime.now(UTC)
        devices = self._lock_devices(sorted({report.device for report in reports}))
        generations = {each.device: each.generation for each in devices}
        arrivals = [
            _position(content.id, Place(each.device, generations[each.device], content.seq))
            for each in reports
            if isinstance(content := each.content, Summary | Removal)
        ]
        found = self._run(_FIND_STORED, arrivals)
        stored = [(id_, Place(*at), Version(revision, s)) for id_, revision, s, *at in found]
        batch = Batch(devices, stored, now)
        for report in reports:
            batch.add(report)
        asks = batch.asks()

        rows, removals = [], []
        for key, message in batch.changes.items():
            position = _position(message.id, batch.places[key]) | {"revision": message.revision}
            if isinstance(message, Removal):
                removals.append(position)
            else:
                times = {"start_time": message.start, "end_time": message.end, "received_at": now}
                basis = {"basis": basis_of(message, recorded=False)}
                rows.append(asdict(message) | times | basis | position)
        known = {(place.device, id_) for id_, place, _ in stored}
        back = [row for row in rows if (row["device"], row["id"]) in known]
        self._run(self._write_summaries, rows)
        self._run(_DELETE.format(table="voxgauge.removals"), back)
        self._run(self._write_removals, removals)
        self._run(_DELETE.format(table="voxgauge.summaries"), removals)
        self._run(self._write_devices, devices)
        return asks

    def _lock_devices(self, names: list[str]) -> list[Device]:
        self._run(_ADD_DEVICES, names)
        return [msgspec.json.decode(row, type=Device) for (row,) in self._run(_LOCK_DEVICES, names)]

    def _run(self, query: str, items: Sequence[Any]) -> list[Any]:
        """One statement for the whole list, which travels as JSON."""
        if not items:
            return []
        cursor = self._connection.execute(query, [msgspec.json.encode(items).decode()])
        return cursor.fetchall() if cursor.description else []

    def _upsert(self, table: str, key: str) -> str:
        ((columns,),) = self._connection.execute(_COLUMNS, [table])
        excluded = ", ".join(f"excluded.{column}" for column in columns.split(", "))
        return _UPSERT.format(table=table, key=key, columns=columns, excluded=excluded)


def _position(summary_id: str, place: Place) -> dict[str, Any]:
    return {"id": summary_id, **place._asdict()}
