import av
import numpy as np
import pytest
import soundfile
import soxr

from voxgauge import AudioError, FileScorer, score_file
from voxgauge.sources.decoding import open_recording

# In points. Neighbouring severities are 25 or more apart.
ALIKE = 5


@pytest.fixture(scope="module")
def scorer():
    return FileScorer()


@pytest.fixture(scope="module")
def reference(speech, tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "speech.wav"
    soundfile.write(path, speech, 16_000, "FLOAT")
    return score_file(path)


def write_m4a(path, speech):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", 44_100, layout="mono")
        frame = av.AudioFrame.from_ndarray(
            soxr.resample(speech, 16_000, 44_100)[None], "fltp", "mono"
        )
        frame.sample_rate = 44_100
        container.mux([*stream.encode(frame), *stream.encode(None)])


def assert_alike(verdict, reference):
    assert verdict.score == pytest.approx(reference.score, abs=ALIKE)
    assert verdict.speech_s == pytest.approx(reference.speech_s, rel=0.1)
    assert verdict.level_dbfs == pytest.approx(reference.level_dbfs, abs=1)


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "gains"),
    [
        ("phone.wav", 8_000, "PCM_16", [1]),
        ("stereo.wav", 44_100, "PCM_24", [1, 1]),
        ("right only.wav", 48_000, "PCM_32", [0, 1]),
        ("opposite phase.WAV", 96_000, "FLOAT", [1, -1]),
        ("a.flac", 22_050, None, [1]),
        ("a.ogg", 16_000, None, [1]),
        ("a.mp3", 44_100, None, [1]),
    ],
)
def test_formats_score_alike(scorer, speech, reference, tmp_path, name, rate, subtype, gains):
    samples = np.outer(soxr.resample(speech, 16_000, rate), gains)
    soundfile.write(tmp_path / name, samples, rate, subtype)
    assert_alike(scorer.score(tmp_path / name)[0], reference)


def test_m4a_scores_alike(scorer, speech, reference, tmp_path):
    write_m4a(tmp_path / "memo.m4a", speech)
    assert_alike(scorer.score(tmp_path / "memo.m4a")[0], reference)


def test_mp3_in_blocks_equals_mp3_read_whole(speech, tmp_path):
    soundfile.write(tmp_path / "a.mp3", speech, 16_000)
    with open_recording(tmp_path / "a.mp3") as recording:
        streamed = np.concatenate(list(recording.blocks))[:, 0]
    np.testing.assert_allclose(streamed, soundfile.read(tmp_path / "a.mp3")[0], atol=1e-5)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac"])
def test_damage_in_the_middle_gets_one_line(scorer, speech, tmp_path, capfd, name):
    soundfile.write(tmp_path / name, speech[:80_000], 16_000)
    with (tmp_path / name).open("r+b") as file:
        file.seek(10_000)
        file.write(b"damage" * 1000)
    with pytest.raises(AudioError, match=f"{name}: damaged audio"):
        scorer.score(tmp_path / name)
    assert capfd.readouterr().err == ""


def test_a_chosen_channel_is_the_one_scored(scorer, speech, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.outer(speech[:80_000], [1, 0]), 16_000)
    assert scorer.score(tmp_path / "a.wav", channel=1)[0].score is not None
    assert scorer.score(tmp_path / "a.wav", channel=2)[0].reason == "no_speech"
    with pytest.raises(AudioError, match="no channel 3"):
        scorer.score(tmp_path / "a.wav", channel=3)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("missing.wav", lambda path: None, "No such file"),
        ("folder.wav", lambda path: path.mkdir(), "directory"),
        ("empty.wav", lambda path: path.touch(), "empty"),
        ("text.mp3", lambda path: path.write_text("words " * 500), "not a WAV"),
        ("text.raw", lambda path: path.write_text("words " * 500), "not a WAV"),
        ("text.m4a", lambda path: path.write_text("words " * 500), "cannot be decoded"),
        ("header.wav", lambda path: soundfile.write(path, [], 16_000), "no samples"),
        ("slow.wav", lambda path: soundfile.write(path, [0.0], 1_000), "sample rate"),
        ("nan.wav", lambda path: soundfile.write(path, [0, np.nan], 16_000, "FLOAT"), "NaN"),
    ],
)
def test_a_bad_file_gets_one_line_and_spoils_nothing(
    scorer, speech_file, tmp_path, capfd, name, make, cause
):
    before = scorer.score(speech_file)
    make(tmp_path / name)
    with pytest.raises(AudioError, match=f"{name}: .*{cause}[^\n]*$"):
        scorer.score(tmp_path / name)
    assert scorer.score(speech_file) == before
    assert capfd.readouterr().err == ""
