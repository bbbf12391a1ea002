"""Clean sentences, from arrays, files or a folder."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from voxgauge.errors import AudioError, SettingsError
from voxgauge.resample import as_floats, check_rate
from voxgauge.sources.decoding import open_recording
from voxgauge.system.process import installed_memory_mb

LONGEST_REFERENCE_S = 90
# A trial takes about 20 MB for each second, and must leave most of a small board to the rest.
_INSTALLED_MB_A_SECOND = 50
_LEAST_SPEECH_S = 0.25
_FRAME_S = 0.02
_SPEECH_RANGE_DB = 30
_SILENT_POWER = 1e-10
_SILENT_BESIDE_OTHER = 1e-5


class CleanSentence:
    """One channel for both ears, or one for each. Raises AudioError if it cannot be a reference."""

    def __init__(self, samples: ArrayLike, sample_rate: float) -> None:
        check_rate(sample_rate)
        frames = as_floats(samples)
        if frames.shape[1] > 2:
            raise AudioError(f"a reference has one or two channels, not {frames.shape[1]}")
        if len(frames) > LONGEST_REFERENCE_S * sample_rate:
            raise AudioError(f"a reference may last {LONGEST_REFERENCE_S} s at most")
        if len(frames) > (fits_s := installed_memory_mb() // _INSTALLED_MB_A_SECOND) * sample_rate:
            raise AudioError(
                f"this computer has the memory for a reference of {fits_s:.0f} s at most;"
                " cut it into sentences"
            )
        if len(frames) < _LEAST_SPEECH_S * sample_rate:
            raise AudioError(f"a reference must last {_LEAST_SPEECH_S} s at least")
        channels = np.ascontiguousarray(frames.T)
        channels -= channels.mean(axis=1, keepdims=True)
        powers = channels.var(axis=1)
        if powers.max() < _SILENT_POWER:
            raise AudioError("the reference is silent")
        if np.array_equal(channels[0], channels[-1]):
            channels = channels[:1]
        else:
            channels = channels[powers > _SILENT_BESIDE_OTHER * powers.max()]
        self.channels, self.sample_rate = channels, sample_rate
        size = round(_FRAME_S * sample_rate)
        whole = channels[:, : channels.shape[1] // size * size]
        loudness = whole.reshape(len(channels), -1, size).var(axis=2).sum(axis=0)
        spoken = np.flatnonzero(loudness >= loudness.max() * 10 ** (-_SPEECH_RANGE_DB / 10))
        self.spoken_at_s = (spoken + 0.5) * size / sample_rate  # The middle of each frame.
        self.speech_s = len(spoken) * size / sample_rate
        if self.speech_s < _LEAST_SPEECH_S / 2:
            raise AudioError("the reference holds too little speech")

    @property
    def duration_s(self) -> float:
        return self.channels.shape[1] / self.sample_rate


def load_reference(path: str | Path) -> CleanSentence:
    """Raises AudioError, naming the file."""
    with open_recording(Path(path)) as recording:
        blocks, frames = [], 0
        for block in recording.blocks:
            blocks.append(block)
            frames += len(block)
            if frames > LONGEST_REFERENCE_S * recording.sample_rate:
                break
        samples = np.concatenate(blocks) if blocks else np.zeros(0, np.float32)
        return CleanSentence(samples, recording.sample_rate)


class ReferenceFolder:
    """The sentences that a `start` command may name. It can reach no other file."""

    def __init__(self, folder: str | Path) -> None:
        self._folder = Path(os.path.realpath(folder))
        if not os.path.isdir(self._folder):  # noqa: PTH112 (Path.is_dir raises if unreadable.)
            raise SettingsError(f"reference_dir: {folder} is not a folder")

    def load(self, name: str) -> CleanSentence:
        """Raises AudioError, whose text does not give the folder's place away."""
        inside = self._folder / name.replace("\\", "/")
        path = Path(os.path.realpath(inside)) if name.isprintable() else self._folder
        if not (path.is_relative_to(self._folder) and os.path.isfile(path)):  # noqa: PTH113
            raise AudioError(f"the folder of references has no file {name[:200]!r}")
        try:
            return load_reference(path)
        except AudioError as error:
            raise AudioError(str(error).replace(str(path), name)) from error
