from pathlib import Path

import pytest
from msgspec.structs import replace

from voxgauge import SettingsError
from voxgauge.batch.manifest import read_manifest
from voxgauge.batch.pool import Job
from voxgauge.hearing import HearingLoss

USUAL = Job(Path(), hearing_loss=HearingLoss.parse("mild"), full_scale_db_spl=90)
CLEAN = (
    "file,hearing_loss,full_scale_db_spl,ears,label\n"
    'day 1/café.wav,"20,20,25,35,45,50",100.5,"3,4",Gerät A\n'
    "b.wav,,,,\n"
)
SEMICOLONS = (
    "Trials of March;;\r\n;;\r\n File ;Hearing Loss;Full scale (dB SPL);EARS;Label;;\r\n"
    "day 1\\café.wav;Moderate;100,5 dB;3.4;Gerät A;;\r\n;;;\r\nb.wav\r\n"
)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "trials.csv").write_bytes(text.encode(encoding))
        return read_manifest(tmp_path / "trials.csv", USUAL)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [CLEAN, SEMICOLONS, SEMICOLONS.replace(";", "\t")])
def test_however_it_is_saved_cells_override_flags(read, tmp_path, text, encoding):
    moderate = HearingLoss.parse("moderate")
    assert [replace(job, line=0) for job in read(text, encoding)] == [
        Job(tmp_path / "day 1/café.wav", None, (3, 4), moderate, 100.5, notes={"label": "Gerät A"}),
        Job(tmp_path / "b.wav", None, None, USUAL.hearing_loss, 90, notes={"label": ""}),
    ]


def test_a_list_of_files_and_a_column_for_each_ear(read):
    assert [job.file.name for job in read("path\na b.wav\nc.wav")] == ["a b.wav", "c.wav"]
    (job,) = read("file,Left hearing loss,hearing_loss_right\na.wav,none,mild")
    assert str(job.hearing_loss) == "left=none right=mild"


@pytest.mark.parametrize("footer", ["Total,,2", "TOTAL: 2 files,,", ",Average,3.5", "Grand total"])
def test_a_row_of_sums_is_no_file(read, footer):
    jobs = read(f"file,label,takes\ntotal.wav,Total,1\nb.wav,,1\n{footer}\n")
    assert [job.file.name for job in jobs] == ["total.wav", "b.wav"]


def test_a_file_may_be_named_total(read, tmp_path):
    (tmp_path / "Total").touch()
    assert [job.file.name for job in read("file\nTotal\n")] == ["Total"]


def test_each_row_has_its_task_date_and_reference(read, tmp_path):
    vowel, talk = read(
        "File;Task;Prompt;Recorded at;Reference file;Target;Preference\n"
        "a.wav;Vowel;;2025-03-01;clean\\a.wav;Louder;3\nb.wav;;what was said;;;the cat;4"
    )
    assert (vowel.task, vowel.recorded_at, vowel.line) == ("vowel", "2025-03-01", 2)
    assert (vowel.reference, vowel.target) == (tmp_path / "clean/a.wav", "louder")
    assert (talk.task, talk.prompt, talk.reference, talk.target) == (None,) * 4
    assert talk.notes == {"prompt": "what was said", "target": "the cat", "preference": "4"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("a.wav,mild\n", "column named 'file'"),
        ("file,label\n", "no rows"),
        ("file,hearing_los\na.wav,mild", "did you mean 'hearing_loss'"),
        ("file,hearing_loss,audiogram\na.wav,mild,none", "same setting"),
        ("file,label,Label\na.wav,a,b", "two columns"),
        ("file,hearing_loss\n\na.wav,20,20,25,35,45,50", "line 3 has more cells.*quotes"),
        ("file,hearing_loss\na.wav,mild\nb.wav,N/A", "line 3: hearing loss 'N/A'"),
        ("file,hearing_loss_left\na.wav,mild", "both hearing_loss_left and"),
        ("file,full_scale_db_spl\na.wav,nan", "sound level at 0 dBFS"),
        ("file,refernce\na.wav,b.wav", "did you mean 'reference'"),
        ("file,task\na.wav,vowel\nb.wav,singing", "line 3: there is no task 'singing'"),
        ("file,task,prompt\na.wav,reading,", "line 2: .*needs a prompt"),
        ("file,label\n,a", "line 2: has no file"),
        ('file,label\na.wav,"open\nb.wav,x\n', "line 2: .*quote"),
    ],
)
def test_what_is_ambiguous_is_named(read, text, cause):
    with pytest.raises(SettingsError, match=rf"trials\.csv.*{cause}"):
        read(text)
