import csv
import io
import re
from contextlib import closing
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.records import MICROPHONE, session

from voxgauge import Scorer
from voxgauge.report import report_csv, report_html
from voxgauge.store import Origin, Store
from voxgauge.system.state_folder import claim_state_folder
from voxgauge.trends import History, fill_simulated

LABEL = '=1+1,"<script>alert(1)</script>'


@pytest.fixture
def folder(tmp_path):
    """In use, as by a monitor. Speech is steady for 20 days and then declines."""
    with claim_state_folder(tmp_path / "own") as path, closing(Store(path)) as store:
        days = [session(d, 70.0 - 15 * (d >= 20), label=LABEL, level_dbfs=-30.0) for d in range(26)]
        store.add(days, Origin(microphone="@<b>USB"))
        yield path


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_page_gives_the_verdict_of_its_dates_and_stands_alone(folder):
    page = report_html(History(folder), last=date(2025, 3, 26))
    assert "Declining" in page and "-15.0" in page and "<svg" in page
    assert not re.search(r"<script|<b>USB|<link|<img|src=|url\(|href=", page)
    assert "&lt;script&gt;" in page and "Simulated" not in page
    assert "Stable" in report_html(History(folder), last=date(2025, 3, 20))


def test_an_old_verdict_is_not_passed_off_as_current(folder):
    page = report_html(History(folder), last=date(2025, 6, 1))
    assert "No day has counted since 26 Mar 2025" in page and "Declining" not in page


def test_a_stray_recording_does_not_lead_the_page(folder):
    with closing(Store(folder)) as store:
        store.add([session(27)], Origin(microphone="phone"))
    page = report_html(History(folder), last=date(2025, 3, 28))
    assert page.index("Declining") < page.index("Another baseline") < page.index("phone<")


@pytest.mark.parametrize(
    ("later", "caution"),
    [
        ({}, None),
        ({"unscored_s": {"other_speaker": 120.0}}, "50% of the latest 7 days"),
        ({"snr_db": 12.0}, "10 dB less above the background"),
    ],
)
def test_changed_conditions_are_pointed_out(tmp_path, later, caution):
    days = [session(day, snr_db=22.0, pitch_hz=120.0) for day in range(10)]
    days += [session(day, **{"snr_db": 21.0, "pitch_hz": 131.0} | later) for day in range(10, 20)]
    with closing(Store(tmp_path)) as store:
        store.add(days, MICROPHONE)
    page = report_html(History(tmp_path), last=date(2025, 3, 21))
    assert "20 of 21 days" in page and "<b>+11</b>" in page
    assert caution in page if caution else 'class="caution"' not in page


def test_the_table_keeps_text_as_text_and_numbers_as_numbers(folder):
    days = rows(report_csv(History(folder), date(2025, 3, 25)))
    assert [day["start"] for day in days] == ["2025-03-25", "2025-03-26"]
    wanted = {"microphone": "'@<b>USB", "level_dbfs": "-30.0", "practice_words_score": ""}
    assert (wanted | {"practice_connected_direction": "declining"}).items() <= days[-1].items()
    assert rows(report_csv(History(folder), by="session"))[0]["label"] == f"'{LABEL}"
    weeks = rows(report_csv(History(folder), by="week"))
    assert sum(float(week["speech_s"]) for week in weeks) == 26 * 120


def test_a_simulated_history_is_marked(tmp_path):
    fill_simulated(tmp_path, *Scorer().specs.values())
    assert "Simulated history" in report_html(History(tmp_path))
    assert {row["simulated"] for row in rows(report_csv(History(tmp_path)))} == {"True"}


@settings(max_examples=12)
@given(
    days=st.dictionaries(st.integers(0, 40), st.sampled_from([0.0, 55.5, 100.0]), max_size=16),
    speech_s=st.sampled_from([0.1, 33.3]),
    first=st.none() | st.dates(date(2025, 2, 1), date(2025, 5, 1)),
)
def test_any_history_gives_a_report(tmp_path_factory, days, speech_s, first):
    with closing(Store(tmp_path_factory.mktemp("any"))) as store:
        store.add([session(*day, speech_s, pause_share=0.0) for day in days.items()], MICROPHONE)
    assert not re.search(r"\bnan\b|>None<", report_html(History(store.folder), first))
    for by in ("day", "week", "session"):
        assert report_csv(History(store.folder), first, by=by).startswith("start,")


def test_the_command_writes_private_files(folder, run_voxgauge, tmp_path):
    for name, opening in (("r.html", "<!doctype"), ("r.csv", "\ufeffstart,")):
        assert run_voxgauge("report", "--state-dir", folder, "-o", tmp_path / name).returncode == 0
        assert (tmp_path / name).read_text().startswith(opening)
        assert (tmp_path / name).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--from", "2025-04-01", "--to", "2025-03-01"), "after its end"),
        (("--model", "absent"), "there is of: cnn"),
        (("-o", "report.PDF"), "a browser prints"),
        (("-o", "absent/report.html"), "No such file"),
    ],
)
def test_a_mistake_gets_one_line(folder, run_voxgauge, arguments, cause):
    done = run_voxgauge("report", "--state-dir", folder, *arguments)
    (line,) = done.stderr.splitlines()
    assert done.returncode and cause in line
