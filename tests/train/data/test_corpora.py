import numpy as np
import pytest
import soundfile

from voxgauge.errors import AudioError
from voxgauge_train.data.corpora import load_audio, read_corpus
from voxgauge_train.errors import CorpusError


def write_tone(path, rate=16_000, seconds=0.1):
    path.parent.mkdir(parents=True, exist_ok=True)
    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)
    soundfile.write(path, tone, rate)


@pytest.fixture
def torgo(tmp_path):
    session = tmp_path / "M" / "M01" / "Session2_3"
    (session / "prompts").mkdir(parents=True)
    prompts = [
        "The quick brown fox.",
        "tear [as in tear up that paper]",
        "[say Ah-P-Eee repeatedly]",
        "input/images/kitchen.jpg",
        "xxx",
    ]
    for number, prompt in enumerate(prompts, start=1):
        (session / "prompts" / f"{number:04}.txt").write_text(f"{prompt}\r\n")
        write_tone(session / "wav_headMic" / f"{number:04}.wav")
    write_tone(session / "wav_arrayMic" / "0001.flac")
    (session / "wav_arrayMic" / "0002.wav").touch()
    write_tone(session / "wav_arrayMic" / "0003.wav", seconds=0)
    (session / "wav_arrayMic" / "._0001.wav").write_bytes(b"resource fork")
    write_tone(tmp_path / "FC" / "FC01" / "Session1" / "wav_arrayMic" / "0001.wav")
    return read_corpus(tmp_path)


def test_torgo_prompts_are_interpreted_and_discarded_takes_dropped(torgo):
    assert [(c.prompt_kind, c.prompt) for c in torgo.clips if c.microphone == "headMic"] == [
        ("sentence", "The quick brown fox."),
        ("word", "tear"),
        ("instruction", "[say Ah-P-Eee repeatedly]"),
        ("picture", "input/images/kitchen.jpg"),
    ]


def test_torgo_speakers_get_their_severity_and_sex(torgo):
    assert torgo.layout == "torgo"
    assert {(c.speaker, c.label, c.sex, c.session) for c in torgo.clips} == {
        ("M01", "severe", "M", "Session2_3"),
        ("FC01", "typical", "F", "Session1"),
    }


def test_both_torgo_microphones_share_a_take(torgo):
    pair = [c for c in torgo.clips if c.take == "M01/Session2_3/0001"]
    assert {clip.microphone for clip in pair} == {"headMic", "arrayMic"}


def test_empty_files_are_skipped_and_counted(torgo):
    assert [path.name for path in torgo.unreadable] == ["0002.wav", "0003.wav"]
    assert len(torgo.clips) == 6


def test_uaspeech_reads_one_version_of_each_recording(tmp_path):
    for name in [
        "noisereduce/F03/F03_B1_CW12_M2",
        "original/F03/F03_B1_CW12_M2",
        "original/F03/F03_B1_CW12_M8",
        "noisereduce/M08/M08_B2_UW3_M5",
        "control/CM01/CM01_B3_D7_M3",
    ]:
        write_tone(tmp_path / "audio" / f"{name}.wav")
    corpus = read_corpus(tmp_path)
    assert corpus.layout == "uaspeech"
    assert sorted((c.take, c.microphone, c.label, c.sex) for c in corpus.clips) == [
        ("CM01/B3/D7", "M3", "typical", "M"),
        ("F03/B1/CW12", "M2", "severe", "F"),
        ("F03/B1/CW12", "M8", "severe", "F"),
        ("M08/B2/UW3", "M5", "mild", "M"),
    ]
    assert all("original" in c.path.parts for c in corpus.clips if c.speaker == "F03")


MANIFEST = "path,speaker,severity,sex,age\nin/a.wav,007,mild,f,61\nin/b.wav,José,severe,M,48\n"


@pytest.mark.parametrize(
    "content",
    [
        MANIFEST.encode(),
        MANIFEST.replace("\n", "\r\n").encode("utf-8-sig"),
        MANIFEST.replace(",", "\t").encode("utf-16"),
        MANIFEST.replace(",", ";").encode(),
        MANIFEST.replace(",", ", ").replace("severity", "Label").replace("mild", "Mild").encode(),
        MANIFEST.replace("mild", "\uff4dild.").encode(),
        MANIFEST.replace("/", "\\").encode(),
        f"Clinic recordings,,,,\n\n{MANIFEST},,,,\n".encode(),
    ],
    ids=["plain", "excel", "unicode-text", "semicolons", "typed", "wide", "backslashes", "title"],
)
def test_a_manifest_reads_alike_however_it_was_saved(tmp_path, content):
    write_tone(tmp_path / "in" / "a.wav")
    write_tone(tmp_path / "in" / "b.wav")
    (tmp_path / "clips.csv").write_bytes(content)
    clips = read_corpus(tmp_path / "clips.csv").clips
    assert [(c.path.name, c.speaker, c.label, c.sex, c.extra) for c in clips] == [
        ("a.wav", "007", "mild", "F", {"age": "61"}),
        ("b.wav", "José", "severe", "M", {"age": "48"}),
    ]


def test_a_manifest_needs_no_labels_and_counts_missing_files(tmp_path):
    write_tone(tmp_path / "a.wav")
    (tmp_path / "manifest.csv").write_text("path,speaker\na.wav,1\ngone.wav,2\n")
    corpus = read_corpus(tmp_path)
    assert [clip.label for clip in corpus.clips] == [None]
    assert corpus.unreadable == (tmp_path / "gone.wav",)


def test_a_speaker_typed_in_two_ways_is_one_person_and_a_repeated_row_one_clip(tmp_path):
    write_tone(tmp_path / "a.wav")
    write_tone(tmp_path / "b.wav")
    rows = "path,speaker,sex\na.wav,Ana B,Woman\nb.wav,ana  b,f\nb.wav,ana  b,f\n"
    (tmp_path / "manifest.csv").write_text(rows)
    assert [(c.speaker, c.sex) for c in read_corpus(tmp_path).clips] == [("Ana B", "F")] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "manifest.csv"),
        ("path,talker\na.wav,1\n", "no column 'speaker'"),
        ("path,speaker\na.wav,1\nb.wav,\n", "line 3 has no speaker"),
        ("path,speaker\na.wav,1\nb.wav,Doe,J\nc.wav,2\n", "line 3 has more cells"),
        ("path,speaker\na.wav,1\na.wav,2\n", "lines 2 and 3 differ on a.wav"),
        ("path,speaker\ngone.wav,1\n", "none of 1 clips"),
    ],
)
def test_a_bad_manifest_names_its_fault(tmp_path, content, cause):
    (tmp_path / "manifest.csv").write_text(content)
    with pytest.raises(CorpusError, match=cause):
        read_corpus(tmp_path)


def test_a_folder_in_no_layout_is_refused(tmp_path):
    write_tone(tmp_path / "loose.wav")
    with pytest.raises(CorpusError, match="found no clips"):
        read_corpus(tmp_path)


def test_audio_is_loaded_at_16_khz_from_the_channel_with_the_sound(tmp_path):
    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(44_100) / 44_100)
    soundfile.write(tmp_path / "stereo.wav", np.stack([0 * tone, tone], axis=1), 44_100)
    samples = load_audio(tmp_path / "stereo.wav")
    assert (samples.shape, samples.dtype) == ((16_000,), np.float32)
    assert np.abs(np.fft.rfft(samples)).argmax() == 440


def test_a_file_that_is_not_audio_is_named(tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    with pytest.raises(AudioError, match=r"notes\.wav"):
        load_audio(tmp_path / "notes.wav")
