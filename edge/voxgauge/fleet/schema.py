"""The collector's tables, which it makes and upgrades by itself."""

from psycopg import Connection

from voxgauge.errors import VoxgaugeError
from voxgauge.fleet.columns import follow_messages

_LOCK = int.from_bytes(b"voxgauge")  # Copies that start together take turns.

# Script n takes the format from n to n + 1. Append, and never edit.
_MIGRATIONS = (
    """
    CREATE SCHEMA IF NOT EXISTS voxgauge;
    CREATE TABLE voxgauge.format (version integer PRIMARY KEY);
    CREATE TABLE voxgauge.devices (
        device text COLLATE "C" PRIMARY KEY,
        status text,
        seen_at timestamptz,
        health jsonb,
        trend jsonb,
        refused bigint NOT NULL DEFAULT 0,
        refusal text,
        generation integer NOT NULL DEFAULT 1,
        store_id text,
        newest_seq bigint NOT NULL DEFAULT 0,
        gaps jsonb NOT NULL DEFAULT '[]',
        asks integer NOT NULL DEFAULT 0,
        ask_after timestamptz
    ) WITH (fillfactor = 50);  -- Each row is rewritten twice a minute.
    CREATE TABLE voxgauge.summaries (
        device text COLLATE "C" NOT NULL,
        id text COLLATE "C" NOT NULL,
        generation integer NOT NULL,
        seq bigint NOT NULL,
        received_at timestamptz NOT NULL,
        start_time timestamptz NOT NULL,
        end_time timestamptz NOT NULL,
        kind text NOT NULL,
        model text NOT NULL,
        model_version text NOT NULL,
        speaker text NOT NULL,
        basis text NOT NULL,  -- As the device would count it, had a microphone heard it.
        session text,
        label text,
        timed_out boolean NOT NULL,
        severity text,
        reason text,
        score double precision,
        "left" double precision,
        "right" double precision,
        hearing_loss text,
        full_scale_db_spl double precision,
        speech_s double precision NOT NULL,
        level_dbfs double precision,
        level_db_spl double precision,
        snr_db double precision,
        pitch_hz double precision,
        pitch_range_semitones double precision,
        syllables_per_s double precision,
        pause_share double precision,
        longest_vowel_s double precision,
        probabilities jsonb,
        unscored_s jsonb NOT NULL,
        kinds jsonb NOT NULL,
        course jsonb NOT NULL,
        PRIMARY KEY (device, id)
    );
    CREATE INDEX by_seq ON voxgauge.summaries (device, generation, seq);
    CREATE INDEX by_time ON voxgauge.summaries (device, start_time);
    """,
    # The other new columns follow from the message: see columns.py.
    """
    ALTER TABLE voxgauge.summaries
        ADD COLUMN task text DEFAULT 'speech', ADD COLUMN revision bigint DEFAULT 0;
    ALTER TABLE voxgauge.devices ADD COLUMN revisions bigint DEFAULT 0;
    -- What is left of a removed summary, so that a late repeat cannot bring it back.
    CREATE TABLE voxgauge.removals (
        device text COLLATE "C" NOT NULL,
        id text COLLATE "C" NOT NULL,
        generation integer NOT NULL,
        seq bigint NOT NULL,
        revision bigint NOT NULL,
        PRIMARY KEY (device, id)
    );
    CREATE INDEX removals_by_seq ON voxgauge.removals (device, generation, seq);
    """,
)


def migrate(connection: Connection) -> None:
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        found = 0
        # Unlike to_regclass, a query sees a table that was made while this one waited.
        made = "SELECT FROM pg_tables WHERE (schemaname, tablename) = ('voxgauge', 'format')"
        if connection.execute(made).rowcount:
            ((found,),) = connection.execute("SELECT max(version) FROM voxgauge.format")
        if found > len(_MIGRATIONS):
            raise VoxgaugeError(f"the database has format {found}, from a newer voxgauge; upgrade")
        for number, script in enumerate(_MIGRATIONS[found:], found + 1):
            connection.execute(script)
            connection.execute("INSERT INTO voxgauge.format VALUES (%s)", [number])
        follow_messages(connection)
