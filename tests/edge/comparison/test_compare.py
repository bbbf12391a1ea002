import csv
import json

import numpy as np
import pytest
from support.sweeps import Experiment

from voxgauge import SettingsError
from voxgauge.comparison.results_file import Columns, read_trials

NAMES = {"A": "<b>off</b>", "B": "'=on"}


@pytest.fixture
def read(tmp_path):
    def read(text, **columns):
        (tmp_path / "results.csv").write_text(text, encoding="utf-8")
        return read_trials([tmp_path / "results.csv"], Columns(**columns))

    return read


def test_the_table_the_csv_and_the_page_agree(run_voxgauge, tmp_path):
    trials = Experiment().trials(np.random.default_rng(0))
    rows = [f"{t.score},,{t.snr},{NAMES[t.setting]},{t.sentence}.wav" for t in trials]
    results = tmp_path / "scores.csv"
    results.write_text("\n".join(["score,snr_db,manifest_snr_db,aid,reference", *rows]))
    done = run_voxgauge("compare", results, "--by", "Aid", "--against", "snr_db")
    _, row = csv.DictReader((tmp_path / "scores-comparison.csv").read_text().splitlines())
    assert float(row["benefit_db_low"]) < 3 < float(row["benefit_db_high"]) < 4
    assert (row["setting"], row["real"]) == ("'=on", "True")
    finding = f"=on is better than <b>off</b> by {float(row['benefit_db']):.1f} dB"
    assert finding in done.stdout
    page = (tmp_path / "scores-comparison.html").read_text()
    assert finding.replace("<", "&lt;").replace(">", "&gt;") in page
    assert ("<b>" in page, page.count("<polyline")) == (False, 2)

    before = results.read_text()
    again = run_voxgauge("compare", results, "--json", "-o", tmp_path / "scores.html")
    assert json.loads(again.stdout.splitlines()[1])["benefit_db"] == float(row["benefit_db"])
    assert run_voxgauge("compare", results, "-o", results).returncode == 2
    assert results.read_text() == before


def test_a_spreadsheet_s_copy_reads_the_same(read):
    clean = read("score,setting,snr,sentence\n61.5,A,-2.5,s1\n,A,0,s1\n90,A,,s1")
    saved = "Tuesday;;\n\nScore;Setting;SNR;Sentence\n61,5;A;\N{MINUS SIGN}2,5 dB;S1\nN/A;A;+0;s1"
    assert read(saved + "\n90;A;quiet;s1") == clean


def test_other_listeners_and_maskers_are_not_pooled_unless_asked(read):
    text = "score,label,hearing_loss,masker\n1,A,mild,fan\n2,A,none,fan\n3,B,mild,fan"
    groups, _ = read(text)
    assert {name: len(trials) for name, trials in groups.items()} == {
        "hearing_loss: mild": 2,
        "hearing_loss: none": 1,
    }
    assert list(read(text, within=("none",))[0]) == list(read(text, by="hearing_loss")[0]) == [""]


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("file,label\na.wav,A", {}, "column named 'score'"),
        ("score,kind\n1,A", {}, "--by: score, kind"),
        ("score,label,snr\n1,A,0", {"against": "level"}, "no column 'level'"),
        ("score,label,snr\n1,A,0\n2,A,low", {}, "line 3: snr 'low' is not a number"),
        ("score,label\n615,A", {}, "line 2: score '615' is not a number from 0 to 100"),
        ("score,label\n1,A\n2,", {}, "line 3: label is empty"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, columns, cause):
    with pytest.raises(SettingsError, match=cause):
        read(text, **columns)
