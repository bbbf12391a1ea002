"""Runs training windows through the quantized encoder once, and keeps the result on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from voxgauge.models.network import Network
from voxgauge_train.clarity.encoder import INPUT_SHAPES, TOKENS, Encoder
from voxgauge_train.clarity.windows import speechless_pair, spoken_pairs
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip
from voxgauge_train.export.convert import convert

# Standardised values are stored as 8-bit integers, and the head cuts off the rare larger ones.
TOKEN_LIMIT = 4.0
# Written last, so it marks a complete set.
TRUTH_FILE = "truth.npy"
_SPEECHLESS_PER_CLIP = 0.33
_TRUTH = np.dtype(
    [
        ("clip", np.int32),  # -1 without speech.
        ("score", np.float32),
        ("speaking", np.bool_, TOKENS),
        ("snr_db", np.float32, 2),
        ("overdrive_db", np.float32, 2),
    ]
)


@dataclass(frozen=True)
class Examples:
    tokens: np.ndarray  # (pairs, 2, TOKENS, values)
    truth: np.ndarray  # (pairs,) records.

    @classmethod
    def open(cls, folder: Path) -> "Examples":
        truth = np.load(folder / TRUTH_FILE)
        tokens = np.memmap(folder / "tokens.bin", np.int8, "r")
        return cls(tokens.reshape(len(truth), 2, TOKENS, -1), truth)


def write_examples(
    folder: Path,
    encoder: Encoder,
    simulated: Sequence[Clip],
    healthy: Sequence[Clip],
    vowels: Sequence[Path],
    acoustics: Acoustics,
    *,
    seed: int,
) -> None:
    # The head learns from the very rounding errors that it will meet on the device.
    network = Network(convert(lambda frames: {"tokens": encoder(frames)}, INPUT_SHAPES, "dynamic"))
    folder.mkdir(parents=True, exist_ok=True)
    truth = []
    with (folder / "tokens.bin").open("wb") as stored:
        for index, clip in enumerate(tqdm(simulated, "encode", disable=None)):
            rng = np.random.default_rng([seed, index])
            pairs = [(index, pair) for pair in spoken_pairs(clip, acoustics, rng)]
            if rng.random() < _SPEECHLESS_PER_CLIP:
                pairs.append((-1, speechless_pair(healthy, vowels, acoustics, rng)))
            for source, pair in pairs:
                for window in pair:
                    tokens = network.step(window.frames)["tokens"] * (127 / TOKEN_LIMIT)
                    stored.write(tokens.clip(-127, 127).round().astype(np.int8).tobytes())
                conditions = zip(*((w.snr_db, w.overdrive_db) for w in pair), strict=True)
                truth.append((source, float(clip.extra["score"]), pair[0].speaking, *conditions))
    np.save(folder / TRUTH_FILE, np.array(truth, _TRUTH))
