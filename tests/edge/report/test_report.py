import csv
import io
import os
import re
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.records import EPOCH, MICROPHONE, session, summary

from voxgauge import Scorer
from voxgauge.dashboard.history_page import stored_history
from voxgauge.report import report_csv, report_html
from voxgauge.results import SoundCount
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


def filled(folder, summaries, origin=MICROPHONE):
    with closing(Store(folder, zone=ZoneInfo("UTC"))) as store:
        store.add(summaries, origin)
    return History(folder)


def words(html):
    return " ".join(re.sub("<[^>]*>", " ", re.sub("</?bdi>", "", html)).split())


def opening(page):
    return words(re.search('<div class="summary.*?</div>', page, re.DOTALL)[0])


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
    assert "was declining" in page and "up to 26 Mar 2025" in page


def test_steady_speech_long_ago_is_not_called_stable(tmp_path):
    page = report_html(filled(tmp_path, map(session, range(12))))
    assert "No recent speech" in opening(page) and "● Stable" not in page


def test_the_latest_speech_leads_the_page_and_an_earlier_decline_is_named(folder):
    with closing(Store(folder)) as store:
        store.add([session(27)], Origin(microphone="phone"))
    page = report_html(History(folder), last=date(2025, 3, 28))
    assert re.search("Too little to tell.*microphone “phone”.*USB.*was declining", opening(page))
    assert page.index("Another baseline") < page.index("Declining")


def test_after_a_reset_the_page_leads_with_the_new_baseline(folder):
    with closing(Store(folder)) as store:
        store.reset_baseline(EPOCH + timedelta(days=26))
    text = opening(report_html(History(folder), last=date(2025, 3, 28)))
    assert "Too little to tell" in text and "reset on 27 Mar 2025" in text
    assert "Declining" in opening(report_html(History(folder), last=date(2025, 3, 26)))


def test_the_name_is_in_the_page_the_table_and_the_files_name(folder, run_voxgauge, tmp_path):
    with closing(Store(folder)) as store:
        store.name = "Zoë <i>../Ōta"
    assert "for <bdi>Zoë &lt;i&gt;../Ōta" in report_html(History(folder))
    assert run_voxgauge("report", "--state-dir", folder, "--csv", "-o", tmp_path).returncode == 0
    table = (tmp_path / "voxgauge-report-Zoë-i-Ōta-by-day.csv").read_text("utf-8-sig")
    assert {row["name"] for row in rows(table)} == {"Zoë <i>../Ōta"}


def test_labels_survive_the_table_in_any_locale(tmp_path):
    label = "朝\u3000練習 می\u200cروم 👩\u200d⚕️"
    filled(tmp_path, [session(0, label=label)])
    command = [sys.executable, "-m", "voxgauge", "report", "--csv", "--by", "session"]
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = os.environ | ascii_only | {"VOXGAUGE_STATE_DIR": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert rows(done.stdout.decode())[0]["label"] == label


def test_a_date_without_a_time_shows_none(tmp_path):
    origin = Origin(microphone="file", recording="a", name="visit.wav", day_only=True)
    history = filled(tmp_path, [summary("a", start=EPOCH.replace(hour=0))], origin)
    assert "00:00" not in report_html(history)
    assert rows(report_csv(history, by="session"))[0]["start"] == "2025-03-01"


def test_trials_have_their_scores_ears_and_loss(tmp_path):
    heard = {"left": 65.0, "right": 93.0, "hearing_loss": "moderate", "kinds": {}}
    history = filled(tmp_path, [session(0, 93.0, model="hearing", label="aid A", **heard)])
    (row,) = rows(report_csv(history, by="session"))
    wanted = {"score": "93.0", "left": "65.0", "right": "93.0", "hearing_loss": "moderate"}
    assert (wanted | {"kind": "trial", "label": "aid A"}).items() <= row.items()


def test_days_of_vowels_are_practice_and_homework(tmp_path):
    held = {"task": "vowel", "kinds": {}, "reason": "exercise", "unscored_s": {"exercise": 20.0}}
    vowels = [
        session(day, None, 0.0, repetitions=3 - day, longest_vowel_s=9.0, **held)
        for day in range(3)
    ]
    history = filled(tmp_path, vowels)
    page = report_html(history, last=date(2025, 3, 4))
    assert "counted on 3 of 4 days" in page and "left out</h2>" not in page
    assert "Hold “ah” 6 12 1 of 4" in words(page)
    assert rows(report_csv(history))[0]["longest_vowel_s"] == "9.0"


def test_the_sounds_that_fail_are_listed_with_their_counts(tmp_path):
    sounds = {"S": SoundCount(10, 7), "M": SoundCount(100, 0)}
    history = filled(tmp_path, [session(day, task="reading", sounds=sounds) for day in range(8)])
    page = report_html(history, last=date(2025, 3, 8))
    assert "s as in sun 56 of 80 70%" in words(page) and "m as in man" not in page
    assert "s as in sun (56 of 80)" in opening(page)
    assert "Too little has been read" in report_html(history, last=date(2025, 3, 1))


def test_a_history_of_old_imports_opens_on_all_of_it(tmp_path):
    history = filled(tmp_path, [session(30 * month, 93.0 - 5 * month) for month in range(12)])
    page = stored_history(history, 90)
    assert "Nothing here yet" not in page and "Declining" in page and "<svg" in page


@pytest.mark.parametrize(
    ("later", "caution"),
    [
        ({}, None),
        ({"unscored_s": {"other_speaker": 120.0}}, "50% of the latest days"),
        ({"snr_db": 12.0}, "10 dB less above the background"),
    ],
)
def test_changed_conditions_are_pointed_out(tmp_path, later, caution):
    days = [session(day, snr_db=22.0, pitch_hz=120.0) for day in range(10)]
    days += [session(day, **{"snr_db": 21.0, "pitch_hz": 131.0} | later) for day in range(10, 20)]
    with closing(Store(tmp_path)) as store:
        store.add(days, MICROPHONE)
    page = report_html(History(tmp_path), last=date(2025, 3, 21))
    assert "20 of 21 days" in page and "120 → 131 Hz" in words(page)
    assert caution in page if caution else 'class="problem"' not in page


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
