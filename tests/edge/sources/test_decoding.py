"""Files as people really bring them are read whole, or refused with the cause."""

import io

import av
import numpy as np
import pytest
import soundfile
import soxr

from voxgauge import AudioError
from voxgauge.sources.decoding import is_audio, open_recording

CODECS = {
    "wav": "pcm_s16le",
    "aiff": "pcm_s16be",
    "flac": "flac",
    "mp3": "libmp3lame",
    "ogg": "libopus",
    "webm": "libopus",
    "mp4": "aac",
    "mov": "aac",
    "3gp": "aac",
    "adts": "aac",
}


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.fixture(scope="module")
def voice(speech):
    return speech[:96_000]


def encoded(container, *tracks, rate=16_000, piped=False, tags=None):
    file = Pipe() if piped else io.BytesIO()
    options = {"movflags": "frag_keyframe+empty_moov"} if piped and container == "mp4" else {}
    with av.open(file, "w", container, options=options) as out:
        out.metadata.update(tags or {})
        streams = [out.add_stream(CODECS[container], rate, layout="mono") for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            samples = soxr.resample(samples, 16_000, rate).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate, frame.pts = rate, 0
            out.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="misnamed.wav"):
        (tmp_path / name).write_bytes(content)
        with open_recording(tmp_path / name) as recording:
            return np.concatenate(list(recording.blocks)), recording

    return read


def assert_whole(decoded, voice):
    samples, recording = decoded
    assert len(samples) / recording.sample_rate == pytest.approx(len(voice) / 16_000, abs=0.3)
    assert samples.std() == pytest.approx(voice.std(), rel=0.15)


@pytest.mark.parametrize("container", CODECS)
def test_content_decides_and_not_the_name(read, voice, container):
    assert_whole(read(encoded(container, voice), "a.wav" if container != "wav" else "a.mp3"), voice)


@pytest.mark.parametrize("container", ["wav", "flac", "mp3", "ogg", "webm", "mp4"])
def test_a_file_written_to_a_pipe_has_no_length_and_is_read_whole(read, voice, container):
    assert_whole(read(encoded(container, voice, piped=True)), voice)


@pytest.mark.parametrize("container", ["wav", "aiff", "flac", "mp3", "ogg", "webm", "mp4", "adts"])
def test_joined_files_are_read_whole(read, voice, container):
    assert_whole(
        read(encoded(container, voice[:20_000]) + encoded(container, voice[20_000:])), voice
    )


@pytest.mark.parametrize("container", ["wav", "mp3", "ogg", "mp4"])
def test_joined_files_may_differ_in_rate(read, voice, container):
    second = encoded(container, voice[20_000:], rate=48_000)
    assert_whole(read(encoded(container, voice[:20_000]) + second), voice)


@pytest.mark.parametrize("stated_bytes", [0, 32_000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wav_whose_recorder_died_is_read_to_its_end(read, voice, stated_bytes):
    content = bytearray(encoded("wav", voice))
    at = content.index(b"data")
    content[4:8], content[at + 4 : at + 8] = (
        at.to_bytes(4, "little"),
        stated_bytes.to_bytes(4, "little"),
    )
    assert len(read(content)[0]) == len(voice)


def test_a_chunk_after_the_samples_is_not_heard(read, voice):
    assert len(read(encoded("wav", voice) + b"id3 \0\x40\0\0" + b"x" * 0x4000)[0]) == len(voice)


@pytest.mark.parametrize("first", ["silence", "hiss"])
def test_the_track_with_the_voice_is_chosen(read, voice, first):
    other = np.random.default_rng(0).normal(0, 0.3 * (first == "hiss"), len(voice))
    assert_whole(read(encoded("mp4", other, voice)), voice)


def test_the_pauses_of_an_amr_file_keep_their_length(read):
    speech_frame, comfort_noise, no_data = b"\x3c" + bytes(31), b"\x44" + bytes(5), b"\x7c"
    frames = 50 * speech_frame + 10 * (comfort_noise + 4 * no_data) + 50 * speech_frame
    assert len(read(b"#!AMR\n" + frames)[0]) == 3 * 8000


@pytest.mark.parametrize("container", ["wav", "aiff", "flac", "mp3", "ogg", "webm", "mp4"])
def test_half_a_file_is_refused(read, voice, container):
    content = encoded(container, voice)
    with pytest.raises(AudioError, match=r"misnamed.wav: .*(cut short|holds \d|no index)"):
        read(content[: len(content) // 2])


@pytest.mark.parametrize("container", ["flac", "mp3", "ogg", "webm", "mp4"])
def test_damage_in_the_middle_is_refused_without_other_output(read, voice, container, capfd):
    content = bytearray(encoded(container, voice))
    middle, size = len(content) // 3, len(content) // 30
    content[middle : middle + 6 * size] = b"damage" * size
    with pytest.raises(AudioError, match="damaged audio"):
        read(content)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("subtype", "channels"), [("PCM_16", 1), ("PCM_24", 12), ("FLOAT", 2)])
def test_samples_are_exact(read, subtype, channels):
    noise = np.random.default_rng(0).uniform(-1, 1, (70_000, channels))
    soundfile.write(file := io.BytesIO(), noise, 16_000, subtype, format="WAV")
    expected, _ = soundfile.read(io.BytesIO(file.getvalue()), dtype="float32", always_2d=True)
    np.testing.assert_array_equal(read(file.getvalue())[0], expected)


def test_a_tag_that_is_not_utf_8_does_no_harm(read, voice):
    content = encoded("wav", voice, tags={"title": "Zoe_"}).replace(b"Zoe_", b"Zo\xeb_")
    assert_whole(read(content), voice)


def test_a_playlist_is_not_followed(read, voice, tmp_path):
    (tmp_path / "a.mp3").write_bytes(encoded("mp3", voice))
    with pytest.raises(AudioError, match="cannot be decoded"):
        read(b"ffconcat version 1.0\nfile a.mp3\n")


@pytest.mark.parametrize(
    ("container", "tags", "expected"),
    [
        ("mp4", {"creation_time": "2025-03-01T09:30:00Z"}, "2025-03-01T09:30:00.000000Z"),
        ("flac", {"DATE": "2025-03-01"}, "2025-03-01"),
        ("mp3", {"date": "2025"}, None),
        ("mp4", {"creation_time": "1970-01-01T00:00:09Z"}, None),
    ],
)
def test_the_files_own_date(read, voice, container, tags, expected):
    assert read(encoded(container, voice[:8000], tags=tags))[1].recorded_at == expected


def test_a_folder_s_audio_is_known_under_any_name(tmp_path, voice):
    (tmp_path / "memo").write_bytes(encoded("mp4", voice[:8000]))
    (tmp_path / "notes.txt").write_text("words " * 500)
    (tmp_path / "broken.MOV").touch()
    assert {path.name for path in tmp_path.iterdir() if is_audio(path)} == {"memo", "broken.MOV"}
