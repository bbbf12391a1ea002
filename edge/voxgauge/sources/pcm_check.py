"""Notices piped PCM that is not what it was declared to be, and would get a wrong score."""

from collections import Counter

import numpy as np

from voxgauge.errors import AudioError

_BLOCK_SAMPLES = 3 * 4096
_MOST_BLOCKS = 100  # With sound in them. After these the stream is believed.
_AGREEING_BLOCKS = 2  # And more than those that look right.
_QUIETEST = 30.0  # As a deviation of 16-bit samples. Below it there is nothing to judge.
_NOISE_STEP = 2 * 2**32 / 12  # The mean squared step between random 16-bit numbers.

_CURES = {
    "stereo": "has two channels; add --channels 2",
    "wide": "has 24 or 32 bits a sample; pipe 16-bit PCM, as with arecord -f S16_LE",
    "padded": "has 32 bits a sample, or a silent channel; pipe 16-bit PCM, and give --channels",
}


class PcmCheck:
    """Give it the bytes of a stream of 16-bit little-endian samples as they come."""

    def __init__(self, channels: int) -> None:
        self._channels, self._held = channels, b""
        self._verdicts: Counter[str | None] = Counter()

    def push(self, data: bytes) -> None:
        """Raises AudioError, with the cure, once the stream is plainly something else."""
        if self._verdicts.total() >= _MOST_BLOCKS:
            return
        self._held += data
        size = 2 * _BLOCK_SAMPLES * self._channels
        while len(self._held) >= size:
            block, self._held = self._held[:size], self._held[size:]
            samples = np.frombuffer(block, "<i2").astype(np.float64)
            if samples.std() < _QUIETEST:
                continue
            fault = _fault(block, samples, self._channels)
            self._verdicts[fault] += 1
            if fault and self._verdicts[fault] >= max(_AGREEING_BLOCKS, self._verdicts[None] + 1):
                raise AudioError(f"the piped audio {_CURES[fault]}")


def _fault(block: bytes, samples: np.ndarray, channels: int) -> str | None:
    # Of a 32-bit sample, the low half is noise, or zeros if it was padded.
    low, high = samples[0::2], samples[1::2]
    if _is_noise(low[::channels]) and _step(high) < _NOISE_STEP / 8:
        return "wide"
    if not low.any() and (channels != 2 or _pairs_alike(high)):
        return "padded"
    with np.errstate(invalid="ignore"):  # Read as floats, 16-bit samples are NaN or tiny.
        sizes = np.abs(np.frombuffer(block, "<f4"))
        if sizes.max() < 4 and sizes.mean() > 1e-6 and np.median(sizes) > 1e-9:
            return "wide"
    if _step(samples) > 0.1 * _NOISE_STEP:
        top_bytes = np.frombuffer(block, np.int8).reshape(-1, 3)[:, 2] * 256.0
        if _step(top_bytes) < 0.02 * _step(samples):
            return "wide"
    if channels == 1 and (_pairs_alike(samples) or _takes_turns(samples)):
        return "stereo"
    return None


def _step(samples: np.ndarray) -> float:
    return float(np.mean(np.diff(samples) ** 2))


def _is_noise(samples: np.ndarray) -> bool:
    """Whether they are random 16-bit numbers, which not even a clipped microphone gives."""
    return all(0.9 < size / _NOISE_STEP < 1.1 for size in (_step(samples), 2 * samples.var()))


def _pairs_alike(samples: np.ndarray) -> bool:
    """In one channel, the steps after even and after odd samples are of the same size."""
    steps = np.diff(samples) ** 2
    return bool(steps[0::2].mean() < 0.5 * steps[1::2].mean())


def _takes_turns(samples: np.ndarray) -> bool:
    """Two different channels, read as one, put a mirror image of the sound in the top octave."""
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    bands = power[1:].reshape(32, -1).sum(axis=1)
    top = bands[-2:].sum()
    if top <= max(20 * bands[14:18].min(), 1e-3 * bands.sum()):
        return False
    levels = np.log(bands + 1)
    # A whistle fills one band. A mirror image fills several, so it need not match as closely.
    broad = np.median(bands[-5:]) > 20 * bands[14:18].min() < np.median(bands[:5])
    return bool(np.corrcoef(levels[:16], levels[:15:-1])[0, 1] > (0.3 if broad else 0.7))
