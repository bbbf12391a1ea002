import json
from contextlib import closing
from datetime import timedelta

import pytest
import soundfile
from support.records import EPOCH
from support.waiting import wait_for

from voxgauge import AudioError, VoxgaugeError, score_file
from voxgauge.recordings import Importer, importing, list_recordings, remove_recordings
from voxgauge.recordings.rating import Request
from voxgauge.store import Store


@pytest.fixture
def clips(speech, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    for number, name in enumerate(["2025-03-01.wav", "b 2025-03-08.wav", "undated.wav"]):
        soundfile.write(folder / name, speech[number * 80_000 :][:128_000], 16_000)
    return sorted(folder.iterdir())


@pytest.fixture
def state(tmp_path):
    return tmp_path / "history"


def test_an_import_has_the_files_own_score_counts_once_and_moves(clips, state, tmp_path):
    importer = Importer(state)
    first = importer.add(clips[0])
    assert (first.outcome, str(first.start), first.counted) == ("added", "2025-03-01", True)
    assert first.score == pytest.approx(score_file(clips[0]).score, abs=0.001)
    soundfile.write(copy := tmp_path / "copy.flac", *soundfile.read(clips[0], dtype="int16"))
    assert importer.add(copy, "1 March 2025").outcome == "unchanged"
    assert importer.add(clips[0], "2025-03-02T10:00").outcome == "moved"
    assert importer.add(clips[0], "2025-03-02T10:00", task="vowel").outcome == "updated"
    assert [(each.id, each.task) for each in list_recordings(state)] == [(first.id, "vowel")]


def test_the_files_of_one_visit_all_count(clips, state):
    importer = Importer(state)
    for path in clips * 2:
        importer.add(path, "2025-03-01T10:00")
    rows = list_recordings(state)
    assert [(each.start.second, each.counted) for each in rows] == [
        (0, True),
        (8, True),
        (16, True),
    ]


def test_many_files_give_the_same_on_several_cores(clips, tmp_path, monkeypatch):
    paths = [*clips, tmp_path / "absent.wav"]
    requests = [Request(path, EPOCH + timedelta(day)) for day, path in enumerate(paths)]
    found = []
    for processes in (1, 2):
        monkeypatch.setattr(importing, "useful_processes", lambda _, count=processes: count)
        *imported, error = Importer(tmp_path / str(processes)).add_all(requests)
        found.append((imported, str(error)))
    assert found[0] == found[1]
    assert (len(imported), "absent.wav: No such file" in str(error)) == (3, True)


def test_faults_name_the_upload_and_change_nothing(clips, state):
    importer = Importer(state)
    kept = importer.add(clips[0])
    with pytest.raises(AudioError, match=r"^memo.wav: has no date"):
        importer.add(clips[1], name="memo.wav")
    clips[1].write_bytes(clips[1].read_bytes()[:100_000])
    with pytest.raises(AudioError, match=r"^memo.wav: the file is cut short"):
        importer.add(clips[1], "2025-03-08", name="memo.wav")
    with pytest.raises(VoxgaugeError, match="no session or recording has the id 'abcdef'"):
        remove_recordings(state, [kept.id, "abcdef"])
    assert len(list_recordings(state)) == 1


def test_the_commands_in_a_muted_folder_with_a_manifest(clips, state, run_voxgauge):
    def voxgauge(*arguments):
        return run_voxgauge(*arguments, "--state-dir", state)

    def listed():
        rows = map(json.loads, voxgauge("recordings", "--json").stdout.splitlines())
        return {row["name"]: row for row in rows}

    state.mkdir()
    with closing(Store(state)) as store:
        store.muted = True
    done = voxgauge("import", clips[0].parent)
    assert (done.returncode, done.stdout.count("added")) == (1, 2)
    assert "undated.wav: has no date" in done.stderr
    manifest = clips[0].with_name("visits.csv")
    manifest.write_text("File;Recorded at\nundated.wav;25/03/2025\n2025-03-01.wav;02/04/2025\n")
    assert voxgauge("import", manifest).returncode == 0
    rows = listed()
    assert [row["start"] for row in rows.values()] == ["2025-03-08", "2025-03-25", "2025-04-02"]
    unasked = voxgauge("remove", rows["undated.wav"]["id"])
    assert (unasked.returncode, "--yes" in unasked.stderr) == (2, True)
    assert voxgauge("remove", rows["undated.wav"]["id"][:8], "--yes").returncode == 0
    assert len(listed()) == 2
    shown = voxgauge("history", "--name", "Åse", "--reset-baseline", "2025-04-01").stdout
    assert ("Name: Åse" in shown, "resets: 2025-04-01\n" in shown) == (True, True)
    assert "resets: none" in voxgauge("history", "--undo-reset").stdout


def test_a_running_monitor_tells_its_subscribers_and_erase_clears_the_broker(
    clips, state, start_voxgauge, run_voxgauge, mosquitto, subscriber
):
    place = ("--state-dir", state, "--broker", f"mqtt://127.0.0.1:{mosquitto.port}", "--id=test")
    monitor = start_voxgauge("run", "--input=-", "--rate=16000", "--no-dashboard", *place)
    subscriber.wait("trend")
    imported = Importer(state).add(clips[0])
    summary = subscriber.wait("summary", session=imported.id)
    wait_for(lambda: subscriber.messages("trend")[-1]["last_speech"])
    remove_recordings(state, [imported.id])
    assert subscriber.wait("removed", id=summary["id"])["revision"] == 1
    wait_for(lambda: subscriber.messages("trend")[-1]["last_speech"] is None)
    Importer(state).add(clips[0])
    subscriber.wait("summary", id=summary["id"], revision=2)
    monitor.communicate(timeout=20)

    assert run_voxgauge("erase", "--yes", "--state-dir", state).returncode == 0
    with type(subscriber)(mosquitto.port) as late:
        late.send("after the retained ones")
        wait_for(lambda: late.received)
        assert [topic for topic, _, _ in late.received] == ["command"]
