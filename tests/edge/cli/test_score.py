import csv
import json
import os
import shutil
from contextlib import suppress

import pytest


@pytest.fixture
def recordings(speech_file, tmp_path, monkeypatch):
    folder = tmp_path / "recordings"
    (folder / "day 2").mkdir(parents=True)
    for name in ("=SUM(A1).wav", "day 2/b.WAV", os.fsdecode(b"day 2/\xe9\x1b[2J.wav")):
        shutil.copy(speech_file, folder / name)
    for name in ("broken.wav", "notes.txt", "._resource fork.wav"):
        (folder / name).write_text("not audio")
    monkeypatch.chdir(folder)


@pytest.mark.usefixtures("recordings")
def test_a_bad_file_is_reported_and_the_rest_are_scored_on_any_number_of_cores(run_voxgauge):
    done = run_voxgauge("score", ".", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["file"] for row in rows][:2] == ["=SUM(A1).wav", "day 2/b.WAV"]
    assert len(rows) == 3
    assert all(0 <= row["score"] <= 100 and row["level_dbfs"] < 0 for row in rows)
    assert done.returncode == 1
    (error,) = done.stderr.splitlines()
    assert error.startswith("voxgauge: broken.wav: ")
    parallel = run_voxgauge("score", ".", "--json", "--jobs", 2)
    assert (parallel.stdout, parallel.stderr) == (done.stdout, done.stderr)


@pytest.mark.usefixtures("recordings")
def test_names_stay_text_in_a_spreadsheet_and_a_terminal(run_voxgauge):
    sheet = run_voxgauge("score", "=SUM(A1).wav", "--csv", "--model", "cnn", "--model", "lstm")
    rows = list(csv.DictReader(sheet.stdout.splitlines()))
    assert [(row["file"], row["model"]) for row in rows] == [
        ("'=SUM(A1).wav", "cnn"),
        ("'=SUM(A1).wav", "lstm"),
    ]
    assert float(rows[0]["level_dbfs"]) < 0
    table = run_voxgauge("score", "day 2")
    assert (table.returncode, len(table.stdout.splitlines())) == (0, 3)
    assert "\x1b" not in table.stdout


def test_a_manifest_gives_each_file_its_listener_and_keeps_its_columns(
    run_voxgauge, start_voxgauge, speech_file, tmp_path
):
    manifest = tmp_path / "trials.csv"
    lines = [f"{speech_file},{loss},-5,=1+1" for loss in ("", "mild") * 3]
    manifest.write_text("\n".join(["file,hearing_loss,snr,score", "gone.wav,,,", *lines]))
    arguments = ("score", manifest, "--model", "hearing", "--csv", "--hearing-loss", "moderate")
    terminal, errors = os.openpty()
    process = start_voxgauge(*arguments, "--jobs", 2, stderr=errors, environment={"TERM": "xterm"})
    os.close(errors)
    shown = b""
    with os.fdopen(terminal, "rb", 0) as screen, suppress(OSError):
        while part := screen.read(4096):
            shown += part
    rows = list(csv.DictReader(process.stdout.read().decode().splitlines()))
    assert (process.wait(), b"gone.wav" in shown, b"7/7" in shown) == (1, True, True)
    assert [row["hearing_loss"] for row in rows] == ["moderate", "mild"] * 3
    assert len({row["score"] for row in rows}) == 2
    assert (rows[0]["snr"], rows[0]["manifest_score"]) == ("-5", "'=1+1")
    refused = run_voxgauge("score", "--manifest", manifest)
    assert (refused.returncode, "add --model hearing" in refused.stderr) == (2, True)
