"""The data of the third Clarity Prediction Challenge, as its packages unpack.

    metadata/CPC3.<set>.json    records with `signal` and, where it is public, `correctness`
    metadata/listeners.csv      `listener_id` and `severity`, for records without `hearing_loss`
    <set>/signals/<signal>.wav
    <set>/references/<challenge>_<scene>_ref.wav, or <signal>_ref.wav

Training signals are named `<challenge>_<system>_<scene>_<listener>`; the other sets hide that.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
import soundfile
import soxr

from voxgauge.errors import AudioError, SettingsError
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.hearing import HearingLoss
from voxgauge_train.errors import CorpusError

_TRAINING_FILE = "metadata/CPC3.train.json"


class _Record(msgspec.Struct):
    signal: Annotated[str, msgspec.Meta(pattern=r"^[\w-]+\Z")]
    correctness: Annotated[float, msgspec.Meta(ge=0, le=100)] | None = None
    hearing_loss: str | None = None
    prompt: str = ""


@dataclass(frozen=True)
class Signal:
    """A hearing aid's stereo output. What its name does not tell is None."""

    name: str
    path: Path
    reference: Path
    loss: HearingLoss
    correctness: float | None  # The share of words that the listener repeated, from 0 to 100.
    challenge: str | None
    system: str | None
    scene: str | None
    listener: str | None
    prompt: str  # The target sentence's words in lower case, where they are public.


def find_root(folder: Path) -> Path:
    """The folder that holds `metadata`, up to two levels down. The full set beats the demo."""
    for pattern in ("", "clarity_data/", "*/clarity_data/", "*/", "*/*/"):
        if found := sorted(folder.glob(pattern + _TRAINING_FILE)):
            return found[0].parents[1]
    raise CorpusError(f"{folder}: is not a copy of CPC3, since it has no {_TRAINING_FILE}")


def set_names(root: Path) -> list[str]:
    """The sets that have both records and audio, such as `train` and `dev`."""
    names = (path.name.split(".")[1] for path in sorted(root.glob("metadata/CPC3.*.json")))
    return [name for name in dict.fromkeys(names) if (root / name / "signals").is_dir()]


def read_signals(root: Path, name: str) -> list[Signal]:
    path = root / "metadata" / f"CPC3.{name}.json"
    try:
        records = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=list[_Record])
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise CorpusError(f"{path}: {error}") from error
    needs_listeners = any(record.hearing_loss is None for record in records)
    severities = _severities(root / "metadata" / "listeners.csv") if needs_listeners else {}
    signals = [_signal(record, root / name, severities) for record in records]
    if missing := [signal.path for signal in signals if not signal.path.is_file()]:
        raise CorpusError(f"{len(missing)} of {len(signals)} signals are missing: {missing[0]}")
    return signals


def read_ears(path: Path) -> Floats:
    """The left and right ear at 16 kHz, shaped (2, samples). A mono file is heard by both."""
    try:
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except soundfile.SoundFileError as error:
        raise AudioError(f"{path}: {error}") from error
    if samples.shape[1] > 2 or not np.isfinite(samples).all():
        raise AudioError(f"{path}: needs one or two channels of finite samples")
    return np.ascontiguousarray(soxr.resample(samples, rate, SAMPLE_RATE).T[[0, -1]])


def write_submission(path: Path, signals: Sequence[Signal], scores: Sequence[float]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["signal_ID", "intelligibility_score"])
        writer.writerows((s.name, f"{score:.3f}") for s, score in zip(signals, scores, strict=True))


def _severities(path: Path) -> dict[str, str]:
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    if not {"listener_id", "severity"} <= set(rows.fieldnames or ()):
        raise CorpusError(f"{path}: needs the columns listener_id and severity")
    return {row["listener_id"]: row["severity"] for row in rows}


def _signal(record: _Record, folder: Path, severities: dict[str, str]) -> Signal:
    parts = record.signal.split("_")
    challenge, system, scene, listener = parts if len(parts) == 4 else [None] * 4
    severity = record.hearing_loss or severities.get(listener or "")
    if not severity:
        raise CorpusError(f"{record.signal}: has no hearing_loss, nor a listener in listeners.csv")
    try:
        loss = HearingLoss.parse(severity)
    except SettingsError as error:
        raise CorpusError(f"{record.signal}: {error}") from error
    reference = f"{challenge}_{scene}" if scene else record.signal
    return Signal(
        name=record.signal,
        path=folder / "signals" / f"{record.signal}.wav",
        reference=folder / "references" / f"{reference}_ref.wav",
        loss=loss,
        correctness=record.correctness,
        challenge=challenge,
        system=system,
        scene=scene,
        listener=listener,
        prompt=" ".join(re.findall(r"\w+", record.prompt.lower())),
    )
