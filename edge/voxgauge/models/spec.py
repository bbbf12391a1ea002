"""The schema of a bundle's `model.yaml`."""

import math
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, FrontEnd
from voxgauge.results import Reason
from voxgauge.system.text import NAME_PATTERN

FORMAT = 1
_LONGEST_HOP_SAMPLES = 16 * STEP_SAMPLES

_Frames = Annotated[int, Meta(ge=1, le=10_000)]


class GpuFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The same network in operators that the GPU has, less the weights that both files hold.

    Unrolled loops repeat themselves, so the file is compressed.
    """

    file: Annotated[str, Meta(pattern=r"^[\w.-]+\.part$")]
    sha256: str  # Of the whole.
    shared: tuple[int, int]  # Where those weights start and end in the CPU's file.
    shared_at: int  # Where they belong in this one.

    def whole(self, part: bytes, cpu_content: bytes) -> bytes:
        with suppress(zlib.error):  # A damaged part then fails the checksum.
            part = zlib.decompress(part)
        return part[: self.shared_at] + cpu_content[slice(*self.shared)] + part[self.shared_at :]


class NetworkFile(
    Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True
):
    """A `.tflite` file, and what it must answer to the built-in probe."""

    file: Annotated[str, Meta(pattern=r"^[\w.-]+\.tflite$")]
    sha256: str
    known_answer: dict[str, list[float]]
    tolerance: Annotated[float, Meta(gt=0)]
    gpu: GpuFile | None = None


class Scale(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The classes of a model, from clearest to least clear, and their place on the 0-100 scale."""

    labels: tuple[str, ...] = ()  # Without any, the model gives a score alone.
    # For a classifier: the score of each class.
    values: tuple[Annotated[float, Meta(ge=0, le=100)], ...] = ()
    # The scores between classes, falling. Without them the likeliest class is the severity.
    boundaries: tuple[float, ...] = ()
    # For a network that outputs a score: one window's deviation, which gives the probabilities.
    spread: Annotated[float, Meta(gt=0)] = 10.0

    def __post_init__(self) -> None:
        if self.values and len(self.values) != len(self.labels):
            raise ValueError("values needs one number for each label")
        gaps = max(len(self.labels) - 1, 0)
        if (self.boundaries or not self.values) and len(self.boundaries) != gaps:
            raise ValueError("boundaries needs one number between each pair of labels")
        if any(upper < lower for upper, lower in pairwise(self.boundaries)):
            raise ValueError("boundaries must fall")

    def severity(self, score: float, probabilities: Mapping[str, float]) -> str | None:
        if self.boundaries:
            return self.labels[sum(score < boundary for boundary in self.boundaries)]
        return max(probabilities, key=probabilities.__getitem__, default=None)

    def score(self, probabilities: Sequence[float]) -> float:
        return sum(share * value for share, value in zip(probabilities, self.values, strict=True))

    def probabilities(self, score: float) -> list[float]:
        width = self.spread * math.sqrt(2)
        above = [math.erfc((boundary - score) / width) / 2 for boundary in self.boundaries]
        return [upper - lower for lower, upper in pairwise([0.0, *above, 1.0]) if self.labels]


class ModelSpec(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Everything that the runtime needs to know about a model."""

    format: int = FORMAT
    # It becomes an MQTT topic level.
    name: Annotated[str, Meta(pattern=rf"^{NAME_PATTERN}\Z")]
    # Changes whenever scores could; a new version starts a new baseline.
    version: str
    description: str = ""
    # `speech` rates how clearly someone speaks. `hearing` rates what reaches one ear of a listener,
    # and is run by `voxgauge.hearing.Ear`.
    kind: Literal["speech", "hearing"] = "speech"
    network: NetworkFile
    front_end: FrontEnd
    hop_frames: _Frames
    # `window`: a score covers the last `context_frames`.
    # `utterance`: it covers the utterance so far, and starts afresh after `context_frames`.
    # `descriptors`: the network takes one row, `voxgauge.descriptors` of the last second of speech.
    context: Literal["window", "utterance", "descriptors"]
    context_frames: _Frames
    scale: Scale
    gates: tuple[Reason, ...] = ("no_speech", "too_short", "too_noisy", "clipped", "other_speaker")
    # How sure the gate must be of speech. A network with a `no_speech` output can ask for less.
    least_presence: Annotated[float, Meta(ge=0, le=1)] = 0.8
    trend: bool = True
    training: dict[str, Any] = {}
    results: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.hop_samples % STEP_SAMPLES or self.hop_samples > _LONGEST_HOP_SAMPLES:
            raise ValueError(
                f"the hop is {self.hop_samples} samples; it must be a multiple of {STEP_SAMPLES}"
                f" up to {_LONGEST_HOP_SAMPLES}"
            )

    @property
    def hop_samples(self) -> int:
        return self.hop_frames * self.front_end.hop_samples

    @property
    def hop_s(self) -> float:
        return self.hop_samples / SAMPLE_RATE
