import io
from contextlib import closing
from datetime import timedelta

import pytest
import soundfile
from support.programs import free_port
from support.records import EPOCH, summary

from voxgauge.store import Origin, Store
from voxgauge.trends import History


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path)) as store:
        yield store


def counted(store):
    days = [
        (period.microphone, day)
        for period in History(store.folder).periods()
        for day in period.days
    ]
    return [(microphone, day.start, day.speech_s) for microphone, day in days if day.speech_s]


def test_recordings_with_only_a_date_all_count(store):
    for name in "ab":
        store.add(
            [summary(name)], Origin(microphone="file", recording=f"{name}/day", day_only=True)
        )
    assert counted(store) == [("file", EPOCH.date(), 80)]


def test_giving_a_forgotten_date_moves_the_speech(store):
    today = summary("undated", start=EPOCH + timedelta(days=9))
    store.add([today], Origin(microphone="file", recording="a", began=today.start, dated=False))
    store.add([summary("dated")], Origin(microphone="file", recording="a", began=EPOCH))
    assert counted(store) == [("file", EPOCH.date(), 40)]


def test_the_later_imports_verdict_and_microphone_stand(store):
    store.add([summary("a")], Origin(microphone="file", recording="a"))
    store.add([summary("a", speech_s=25.0)], Origin(microphone="phone", recording="a"))
    store.add([summary("a", length_s=9, speech_s=5.0)], Origin(microphone="phone", recording="a"))
    assert counted(store) == [("phone", EPOCH.date(), 25)]
    assert [(each.seq, each.speech_s) for each in store.outbox(9)] == [(1, 25)]


def test_a_wav_file_on_standard_input_is_not_taken_for_samples(run_voxgauge, speech):
    soundfile.write(wav := io.BytesIO(), speech[:16_000], 44_100, format="WAV")
    flags = ("--input=-", "--rate=16000", "--no-dashboard", f"--listen=127.0.0.1:{free_port()}")
    done = run_voxgauge("run", *flags, stdin=wav.getvalue())
    assert done.returncode
    assert "not raw PCM" in done.stderr.splitlines()[-1]
