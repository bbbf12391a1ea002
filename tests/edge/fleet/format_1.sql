-- Written by the collector of commit 5062588, and dumped with pg_dump.
CREATE SCHEMA voxgauge;
CREATE TABLE voxgauge.devices (
    device text NOT NULL COLLATE pg_catalog."C",
    status text,
    seen_at timestamp with time zone,
    health jsonb,
    trend jsonb,
    refused bigint DEFAULT 0 NOT NULL,
    refusal text,
    generation integer DEFAULT 1 NOT NULL,
    store_id text,
    newest_seq bigint DEFAULT 0 NOT NULL,
    gaps jsonb DEFAULT '[]'::jsonb NOT NULL,
    asks integer DEFAULT 0 NOT NULL,
    ask_after timestamp with time zone
)
WITH (fillfactor='50');
CREATE TABLE voxgauge.format (
    version integer NOT NULL
);
CREATE TABLE voxgauge.summaries (
    device text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    generation integer NOT NULL,
    seq bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    start_time timestamp with time zone NOT NULL,
    end_time timestamp with time zone NOT NULL,
    kind text NOT NULL,
    model text NOT NULL,
    model_version text NOT NULL,
    speaker text NOT NULL,
    basis text NOT NULL,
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
    course jsonb NOT NULL
);
INSERT INTO voxgauge.devices VALUES ('d', NULL, '2027-01-04 18:04:09.728436+00', NULL, NULL, 0, NULL, 1, NULL, 2, '[]', 0, NULL);
INSERT INTO voxgauge.format VALUES (1);
INSERT INTO voxgauge.summaries VALUES ('d', 'a1', 1, 1, '2027-01-04 18:04:09.728436+00', '2025-03-01 12:01:00+00', '2025-03-01 12:02:00+00', 'minute', 'cnn', '1', 'unverified', 'unverified', NULL, NULL, false, 'mild', NULL, 70, NULL, NULL, NULL, NULL, 40, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"connected": {"score": 70.0, "speech_s": 40.0}}', '[]');
INSERT INTO voxgauge.summaries VALUES ('d', 'a2', 1, 2, '2027-01-04 18:04:09.728436+00', '2025-03-01 12:02:00+00', '2025-03-01 12:03:00+00', 'minute', 'cnn', '1', 'unverified', 'unverified', NULL, NULL, false, 'mild', NULL, 70, NULL, NULL, NULL, NULL, 40, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"connected": {"score": 70.0, "speech_s": 40.0}}', '[]');
ALTER TABLE ONLY voxgauge.devices
    ADD CONSTRAINT devices_pkey PRIMARY KEY (device);
ALTER TABLE ONLY voxgauge.format
    ADD CONSTRAINT format_pkey PRIMARY KEY (version);
ALTER TABLE ONLY voxgauge.summaries
    ADD CONSTRAINT summaries_pkey PRIMARY KEY (device, id);
CREATE INDEX by_seq ON voxgauge.summaries USING btree (device, generation, seq);
CREATE INDEX by_time ON voxgauge.summaries USING btree (device, start_time);
