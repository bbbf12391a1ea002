"""Decodes one audio track with FFmpeg, and says so if any of it is missing."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import av
import numpy as np
from av.audio import AudioFrame, AudioStream
from av.container import InputContainer

from voxgauge.errors import AudioError
from voxgauge.features import Floats
from voxgauge.sources.file_parts import FilePart, Window, read_at

# Naming them keeps FFmpeg from reading a file as a playlist of other files or addresses.
_CONTAINERS = (
    "wav,w64,aiff,au,caf,nistsphere,flac,ogg,mp3,aac,ac3,mov,matroska,amr,asf,avi,mpegts,wv,dss"
)
# Without these, FFmpeg searches a WAV's samples for another codec, which takes most of the time.
_WAV_OPTIONS = {"max_probe_packets": "1", "max_size": "16384"}
# During a pause a phone writes AMR frames this short, 50 a second, which FFmpeg rejects.
_AMR_PAUSE_BYTES, _AMR_FRAMES_PER_S = 6, 50
_STATES_ITS_LENGTH = ("aiff", "mov", "matroska")
# In these, a recorder that was paused leaves a gap in time with no bytes missing.
_MAY_PAUSE = ("matroska", "mov", "asf", "avi", "mpegts")
# Many recorders write tags that are not UTF-8. PyAV 19 accepts them, and dropped this option.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICS")
_BLOCK_FRAMES = 1 << 16
_TOLERATED_S = 0.25
_LEVEL_S = 0.05
_QUIETEST_DB = -70
_CLEARLY_MORE_DB = 6


class Track:
    """The audio of one part of a file. Close it after use."""

    def __init__(self, file: BinaryIO, part: FilePart, index: int | None = None) -> None:
        self._file, self._part = file, part
        options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
        if read_at(file, part.start + 8, 4) == b"WAVE":
            options |= _WAV_OPTIONS | {"ignore_length": str(int(part.ignore_length))}
        try:
            self._container: InputContainer = av.open(
                Window(file, part), "r", container_options=options, **_LENIENT_TAGS
            )
        except av.FFmpegError as error:
            raise AudioError(
                "cannot be decoded: not a WAV, MP3, M4A or other known audio or video file,"
                " or its header is damaged"
            ) from error
        try:
            self._stream = self._pick_stream(index)
        except BaseException:
            self.close()
            raise
        self._format = self._container.format.name.partition(",")[0]
        codec = self._stream.codec_context
        self.sample_rate, self.layout = codec.rate, codec.layout
        self.stated_s = (self._container.duration or 0) / av.time_base
        tags = self._stream.metadata | self._container.metadata
        self.tags = {name.lower(): value for name, value in tags.items()}
        self.end = part.start  # In the file, of what has been read.

    def close(self) -> None:
        self._container.close()

    def frames(self) -> Iterator[AudioFrame]:
        try:
            yield from self._checked_frames()
        except av.FFmpegError as error:
            raise AudioError(f"damaged audio ({error.strerror})") from error

    def _pick_stream(self, index: int | None) -> AudioStream:
        streams = self._container.streams.audio
        usable = [each for each in streams if each.codec_context and each.codec_context.rate]
        if not usable:
            raise AudioError("its audio has an unknown codec" if streams else "has no audio track")
        if index is not None or len(usable) == 1:
            return usable[0] if index is None else streams[index]
        swings = [_swing_db(self._file, self._part, streams.index(each)) for each in usable]
        enough = max(swings) - _CLEARLY_MORE_DB
        return next(each for each, swing in zip(usable, swings, strict=True) if swing >= enough)

    def _checked_frames(self) -> Iterator[AudioFrame]:
        decoder = self._stream.codec_context
        decoder.thread_count = 1
        heard_s = 0.0
        latest: dict[int, av.Packet] = {}  # Of each stream, since a video may outlast its sound.
        good_bytes = bad_bytes = skipped_bytes = packets = 0
        due_s = first_at = None
        for packet in self._container.demux():
            if packet.pos is not None:
                skipped_bytes = max(skipped_bytes, self._part.start + packet.pos - self.end)
                self.end = self._part.start + packet.pos + packet.size
                first_at = packet.pos if first_at is None else first_at
            if packet.pts is not None:
                latest[packet.stream_index] = packet
            if packet.stream is not self._stream:
                continue
            packets += 1
            amr_pause = decoder.name.startswith("amr") and 0 < packet.size <= _AMR_PAUSE_BYTES
            try:
                frames = [self._amr_pause()] if amr_pause else decoder.decode(packet)
            except av.FFmpegError:
                # Where MP3 files were joined, their tags lie between the frames.
                bad_bytes += 0 if any(tag in bytes(packet) for tag in _TAGS) else packet.size
                due_s = None
                continue
            good_bytes += packet.size
            for frame in frames:
                gap_s = 0 if due_s is None or frame.time is None else frame.time - due_s
                paused = self._format in _MAY_PAUSE and skipped_bytes < 1000
                if gap_s > _TOLERATED_S and not paused:
                    raise AudioError(f"damaged audio: {gap_s:.1f} s is lost at {heard_s:.1f} s")
                length_s, skipped_bytes = frame.samples / frame.sample_rate, 0
                due_s = None if frame.time is None else frame.time + length_s
                heard_s += length_s
                yield frame
        if bad_bytes and bad_bytes * heard_s >= _TOLERATED_S * good_bytes:
            share = bad_bytes / (good_bytes + bad_bytes)
            raise AudioError(f"damaged audio: {max(share, 0.01):.0%} of it cannot be decoded")
        if self._format == "flac" and self.stated_s - heard_s > 0.001:  # It counts its samples.
            raise AudioError(f"damaged audio: it holds {heard_s:.1f} s of {self.stated_s:.1f} s")
        if self._format in _STATES_ITS_LENGTH:
            missing_s = self.stated_s - max(heard_s, *map(_end_s, latest.values()), 0)
        elif self._format == "mp3":
            missing_s = (self._stated_mp3_frames(first_at or 0) / max(packets, 1) - 1) * heard_s
        else:
            missing_s = self._part.missing_bytes * heard_s / max(good_bytes, 1)
        if missing_s > 2 * _TOLERATED_S:
            raise AudioError(
                f"the file is cut short: its header states {heard_s + missing_s:.1f} s,"
                f" and it holds {heard_s:.1f} s"
            )

    def _amr_pause(self) -> AudioFrame:
        silence = np.zeros((1, self.sample_rate // _AMR_FRAMES_PER_S), np.float32)
        frame = AudioFrame.from_ndarray(silence, "fltp", self.layout.name)
        frame.sample_rate = self.sample_rate
        return frame

    def _stated_mp3_frames(self, first_at: int) -> int:
        """From the frame before the audio, if there is one. Without it the length is a guess."""
        before = read_at(
            self._file, self._part.start + max(first_at - 1500, 0), min(first_at, 1500)
        )
        at = max(before.rfind(b"Xing\0\0\0"), before.rfind(b"Info\0\0\0"))
        counted = 0 <= at < len(before) - 12 and before[at + 7] & 1
        return int.from_bytes(before[at + 8 : at + 12]) if counted else 0


def to_blocks(
    frames: Iterator[AudioFrame], sample_rate: int, layout: av.AudioLayout
) -> Iterator[Floats]:
    """Each is (frames, channels). Joined files may change their rate and channels on the way."""

    def converted(frame: AudioFrame | None) -> Iterator[Floats]:
        for block in converter.resample(frame) if converter else ():
            yield np.asarray(block.to_ndarray().reshape(block.samples, -1), np.float32)

    converter, shape = None, None
    for frame in frames:
        if shape != (now := (frame.format.name, frame.layout.name, frame.sample_rate)):
            yield from converted(None)  # None flushes.
            same_channels = frame.layout.nb_channels == layout.nb_channels
            wanted = frame.layout if same_channels else layout
            converter, shape = av.AudioResampler("flt", wanted, sample_rate, _BLOCK_FRAMES), now
        frame.pts = None
        yield from converted(frame)
    yield from converted(None)


def _end_s(packet: av.Packet) -> float:
    return float(((packet.pts or 0) + (packet.duration or 0)) * (packet.time_base or 0))


def _swing_db(file: BinaryIO, part: FilePart, index: int) -> float:
    """How far the level rises and falls. A voice does so far more than silence, hum or music."""
    track, levels = Track(file, part, index), [np.zeros(1)]
    step = max(round(_LEVEL_S * track.sample_rate), 1)
    try:
        for block in to_blocks(track.frames(), track.sample_rate, track.layout):
            whole = block[: len(block) // step * step].reshape(-1, step, block.shape[1])
            levels.append(np.nan_to_num(whole.var(axis=1).max(axis=1)))
    finally:
        track.close()
    power = np.maximum(np.concatenate(levels), 10 ** (_QUIETEST_DB / 10))
    quiet, loud = np.percentile(10 * np.log10(power), [15, 99])
    return float(loud - quiet)
