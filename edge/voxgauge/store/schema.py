"""The tables of each format of the file."""

_DAY_1 = """
    model TEXT NOT NULL,
    model_version TEXT NOT NULL,
    microphone TEXT NOT NULL,
    reset_time REAL NOT NULL,   -- The latest reset of the baseline before it, or 0.
    day TEXT NOT NULL,
    last_speech REAL,
    totals BLOB NOT NULL,
    PRIMARY KEY (model, model_version, microphone, reset_time, day)
"""
_DAY_2 = """
    model TEXT NOT NULL,
    model_version TEXT NOT NULL,
    microphone TEXT NOT NULL,
    reset_time REAL NOT NULL,
    task TEXT NOT NULL,
    day TEXT NOT NULL,
    last_speech REAL,
    totals BLOB NOT NULL,
    PRIMARY KEY (model, day, model_version, microphone, reset_time, task)
"""
# Script n takes the format from n to n + 1. Append, and never edit.
SCRIPTS = (
    f"""
    CREATE TABLE summaries (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        model TEXT NOT NULL,
        model_version TEXT NOT NULL,
        microphone TEXT NOT NULL,
        basis TEXT NOT NULL,    -- Its trend, or why it has none.
        sitting TEXT,           -- Its session or recording.
        dated INTEGER NOT NULL,
        fresh REAL NOT NULL,    -- The part of its time that no earlier summary counted.
        start_time REAL NOT NULL,
        end_time REAL NOT NULL,
        message BLOB NOT NULL
    );
    CREATE INDEX by_time ON summaries (model, start_time, end_time);
    CREATE INDEX sittings ON summaries (model, start_time) WHERE sitting IS NOT NULL;
    -- Rows are wide, so a range of seq is a hundred times less to read from an index.
    CREATE INDEX seqs ON summaries (seq);
    CREATE INDEX everyday_seqs ON summaries (seq) WHERE sitting IS NULL;
    CREATE TABLE days ({_DAY_1});
    CREATE TABLE pruned_days ({_DAY_1});  -- The part of `days` whose summaries are gone.
    -- `boot` and `booted_at` are the setting of an unsynced clock that gave a time.
    CREATE TABLE doubtful_times (seq INTEGER PRIMARY KEY, boot TEXT, booted_at REAL);
    CREATE TABLE resets (time REAL PRIMARY KEY, boot TEXT, booted_at REAL);
    CREATE TABLE drafts (id TEXT PRIMARY KEY, draft BLOB NOT NULL);
    CREATE TABLE outbox (seq INTEGER PRIMARY KEY);
    CREATE TABLE device (key TEXT PRIMARY KEY, value NOT NULL);
    """,
    f"""
    DROP TABLE days;
    ALTER TABLE pruned_days RENAME TO pruned_days_1;  -- See format_1.py.
    CREATE TABLE days ({_DAY_2});
    CREATE TABLE pruned_days ({_DAY_2});
    CREATE INDEX by_sitting ON summaries (sitting) WHERE sitting IS NOT NULL;
    CREATE TABLE recordings (
        id TEXT PRIMARY KEY,        -- The `sitting` of its summaries.
        audio TEXT NOT NULL,        -- A digest of the file.
        samples TEXT,               -- A digest of the decoded audio, which new tags do not change.
        name TEXT,
        began REAL,
        stated TEXT NOT NULL,       -- How much of `began` was given: time, day or nothing.
        added_at REAL
    );
    CREATE TABLE removals (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, message BLOB NOT NULL);
    CREATE TABLE comparisons (sitting TEXT PRIMARY KEY, name TEXT NOT NULL);
    ALTER TABLE outbox ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
    -- The setting that first gave the time, once it has been moved.
    ALTER TABLE doubtful_times ADD COLUMN first_booted_at REAL;
    ALTER TABLE resets ADD COLUMN first_booted_at REAL;
    """,
)
FORMAT = len(SCRIPTS)
