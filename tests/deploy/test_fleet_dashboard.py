"""The dashboard's queries on a real PostgreSQL, as the role that roles.sql gives Grafana."""

import json
import re
import subprocess
from datetime import UTC, datetime

import psycopg
import pytest
from support.fleet import DEPLOY, reports, state_message, summary_message
from support.postgres import Postgres, postgres_program, query
from support.records import EPOCH

from voxgauge.fleet.database import Database, connect

DASHBOARD = json.loads((DEPLOY / "grafana/fleet.json").read_text())
QUERIES = {
    **{each["name"]: each["query"] for each in DASHBOARD["templating"]["list"]},
    **{p["title"]: p["targets"][0]["rawSql"] for p in DASHBOARD["panels"] if p["type"] != "row"},
}
DAY = EPOCH.replace(hour=0)


def spoken(seq, kind_of_speech, score, speech_s, **fields):
    kinds = {kind_of_speech: {"score": score, "speech_s": speech_s}}
    return summary_message("ann", seq, score=score, speech_s=speech_s, kinds=kinds, **fields)


def messages():
    session = {"kind": "session", "session": "s", "label": "<b>"}
    measures = {"syllables_per_s": 4, "pitch_range_semitones": 8, "level_dbfs": -20}
    recent = {"last_speech": datetime.now(UTC), "baseline": 80}
    return [
        spoken(1, "connected", 80, 90, speaker="enrolled", **measures),
        spoken(2, "connected", 40, 30, speaker="enrolled", **dict.fromkeys(measures, 2)),
        spoken(3, "words", 50, 30, **session),
        spoken(4, "connected", 95, 60, unscored_s={"too_noisy": 5}),
        spoken(5, "connected", 10, 60, speaker="enrolled", model_version="2"),
        spoken(6, "words", 5, 3),
        spoken(7, "connected", 1, 60, model="lstm"),
        spoken(8, "connected", 1, 60, start="2024-01-01T00:00:00Z"),
        state_message("ann", microphone="listening"),
        state_message("ann", "trend", direction="stable", change=-1, **recent),
        summary_message("bob", 4),
        ("voxgauge/bob/summary/cnn", b"[]"),
        state_message("bob", microphone="missing", muted=True),
        state_message("bob", "trend", direction="declining", change=-9, **recent),
        state_message("cy", "trend", direction="declining", change=-20, last_speech=EPOCH),
        ("voxgauge/cy/status", b"offline"),
    ]


@pytest.fixture(scope="module")
def grafana(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    for role in ("collector", "grafana"):
        (folder / f"database-{role}").write_text(f"of-{role}")
    script = (DEPLOY / "roles.sql").read_text().replace("/run/secrets", str(folder))
    with Postgres() as server:
        psql = [postgres_program("psql"), "-qX", "-v", "ON_ERROR_STOP=1", server.url()]
        subprocess.run(psql, input=script, text=True, check=True)
        with connect({"conninfo": server.url("voxgauge", "collector:of-collector")}) as connection:
            Database(connection).record(reports(*messages()))
        yield server.url("voxgauge", "grafana:of-grafana")


def answer(url, title, device="ann"):
    """With Grafana's macro and variables written out as its manual says."""
    span = r"\1 BETWEEN '2025-02-01T00:00:00Z' AND '2025-04-01T00:00:00Z'"
    text = re.sub(r"\$__timeFilter\((\w+)\)", span, QUERIES[title])
    text = text.replace("${device:sqlstring}", f"'{device}'").replace("${model:sqlstring}", "'cnn'")
    text = text.replace("${measure:sqlstring}", "'pitch_range_semitones'")
    assert "$" not in text
    return query(url, text)


@pytest.mark.parametrize("title", QUERIES)
def test_each_query_has_rows_and_takes_an_unknown_device(grafana, title):
    assert answer(grafana, title)
    if "${device" in QUERIES[title]:
        assert answer(grafana, title, "absent") == []


def test_the_fleet(grafana):
    assert answer(grafana, "Devices") == [(3, 2, 1, 3, 1)]
    assert [row[:3] for row in answer(grafana, "Trends")] == [
        ("bob", "declining", -9),
        ("ann", "stable", -1),
        ("cy", "insufficient_data", None),
    ]
    bob, cy = answer(grafana, "Needs attention")
    assert bob[1].startswith("microphone missing, muted, 3 missing, last refused summary")
    assert cy[:2] == ("cy", "offline")


def test_scores_are_weighted_by_speech_and_only_like_is_pooled(grafana):
    assert sorted(answer(grafana, "Daily score")) == [
        (DAY, "enrolled voice, speech, connected, version 1", 70),
        (DAY, "enrolled voice, speech, connected, version 2", 10),
        (DAY, "sessions, speech, words, version 1", 50),
        (DAY, "unverified voice, speech, connected, version 1", 95),
    ]


def test_the_rest_of_a_device(grafana):
    assert answer(grafana, "model") == [("cnn",), ("lstm",)]
    assert sorted(answer(grafana, "Speech heard")) == [(DAY, "scored", 273), (DAY, "too_noisy", 5)]
    for title, mean in {"Speaking rate": 3.5, "Measure: $measure": 6.5, "Loudness": -3.94}.items():
        assert answer(grafana, title) == [
            (DAY, "enrolled voice, speech", pytest.approx(mean, abs=0.01))
        ]
    assert [row[1:4] for row in answer(grafana, "Sessions")] == [("<b>", "speech", 50)]


def test_grafana_cannot_write(grafana):
    for statement in ("DELETE FROM voxgauge.summaries", "CREATE TABLE voxgauge.extra ()"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            query(grafana, statement)
