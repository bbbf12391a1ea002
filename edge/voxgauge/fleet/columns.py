"""The parts of the database that follow from `Summary` and the declared measures."""

from collections.abc import Iterator

from msgspec import inspect
from psycopg import Connection

from voxgauge.measures import MEASURES
from voxgauge.messages import Summary
from voxgauge.store.origin import OTHER_VOICES
from voxgauge.store.totals import MOST_WORDS_IN_A_DRILL

_NOT_COLUMNS = ("schema", "time", "start", "end")
_SQL_TYPES: dict[type[inspect.Type], str] = {
    inspect.FloatType: "double precision",
    inspect.IntType: "bigint",
    inspect.BoolType: "boolean",
    inspect.StrType: "text",
    inspect.LiteralType: "text",
}
_HELD = """
    SELECT attname FROM pg_attribute WHERE attrelid = 'voxgauge.summaries'::regclass
"""
# As `measures.pool` does. The clamp keeps a nonsensical level from overflowing the query.
_POOLED = {
    "mean": "sum(value * seconds) / sum(seconds)",
    "power": "10 * log(sum(seconds * 10 ^ (least(greatest(value, -99), 200) / 10)) / sum(seconds))",
    "max": "max(value)",
    "min": "min(value)",
    "sum": "sum(value)",
}
_DAILY_MEASURES = """
    CREATE OR REPLACE VIEW voxgauge.daily_measures AS
    SELECT device, model, date_trunc('day', start_time, 'UTC') AS day, task, basis, measure, title,
        CASE pooling {pooled} END AS value, sum(seconds) AS seconds
    FROM voxgauge.summaries,
    LATERAL (
        SELECT speech_s + coalesce(sum(value::float8), 0) AS seconds
        FROM jsonb_each(unscored_s) WHERE key NOT IN {other_voices}
    ) AS own,
    LATERAL (
        SELECT CASE WHEN jsonb_array_length(words) > 0 AND kinds <> '{{}}'
            THEN jsonb_array_length(words) > {most_words}
            ELSE coalesce((kinds #>> '{{connected, speech_s}}')::float8, 0)
                > coalesce((kinds #>> '{{words, speech_s}}')::float8, 0) END AS connected
    ) AS spoken,
    LATERAL (VALUES {measures}) AS measures (measure, title, pooling, value)
    WHERE value IS NOT NULL AND seconds > 0
    GROUP BY device, model, day, task, basis, measure, title, pooling
"""


def follow_messages(connection: Connection) -> None:
    """Give each new field its column, and the view its measures. Nothing is ever dropped."""
    held = {name for (name,) in connection.execute(_HELD)}
    for name, kind in _columns():
        if name not in held:
            connection.execute(f'ALTER TABLE voxgauge.summaries ADD COLUMN "{name}" {kind}')
    connection.execute(
        _DAILY_MEASURES.format(
            pooled=" ".join(f"WHEN '{name}' THEN {sql}" for name, sql in _POOLED.items()),
            other_voices=OTHER_VOICES,
            most_words=MOST_WORDS_IN_A_DRILL,
            measures=", ".join(_measure_rows()),
        )
    )


def _columns() -> Iterator[tuple[str, str]]:
    summary = inspect.type_info(Summary)
    assert isinstance(summary, inspect.StructType)
    for field in summary.fields:
        if field.name not in _NOT_COLUMNS:
            kind = field.type.types[0] if isinstance(field.type, inspect.UnionType) else field.type
            kind = kind.type if isinstance(kind, inspect.Metadata) else kind
            yield field.name, _SQL_TYPES.get(type(kind), "jsonb")


def _measure_rows() -> Iterator[str]:
    for name, measure in MEASURES.items():
        title = f"{measure.label}, {measure.unit}".removesuffix(", ").replace("'", "''")
        value = f'CASE WHEN {"connected" if measure.connected_only else "true"} THEN "{name}" END'
        yield f"('{name}', '{title}', '{measure.pooling}', ({value})::float8)"
