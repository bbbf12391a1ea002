"""The folder that `fit` fills, and that `export` and a resumed `fit` read."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np
from msgspec import Struct

from voxgauge.features import Floats
from voxgauge_train.errors import RunError
from voxgauge_train.papers.recipe import Recipe


class Parent(Struct, frozen=True, kw_only=True):
    """The model that a run started from."""

    name: str
    digest: str  # Of its weights.
    speakers: list[str]
    terms: str | None


class Setup(Struct, frozen=True, kw_only=True):
    """All that decides a run's outcome."""

    recipe: Recipe
    corpora: list[str]
    augmentation: list[str]  # The names of the noise and room folders.
    speakers: list[str]  # Of the training and validation parts, and all that the parent heard.
    test_speakers: list[str]
    training_clips: int
    validation_clips: int
    test_clips: list[str]
    clips_digest: str
    parent: Parent | None = None


class Epoch(Struct, frozen=True, kw_only=True):
    epoch: int
    steps: int  # Since the run began.
    learning_rate: float
    loss: float
    accuracy: float
    validation_loss: float | None
    validation_accuracy: float | None
    seconds: float


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def begin(self, setup: Setup) -> None:
        """Claim the folder, unless it holds training that was set up differently."""
        if (self.path / "checkpoint.npz").exists():
            old = self.setup()
            changed = _differences(old.recipe, setup.recipe) or _differences(old, setup)
            if changed:
                raise RunError(
                    f"{self.path}: holds a run that differs in {changed[0]};"
                    " repeat its command to resume it, or choose another folder"
                )
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "run.json").write_bytes(msgspec.json.format(msgspec.json.encode(setup)))

    def setup(self) -> Setup:
        try:
            return msgspec.json.decode((self.path / "run.json").read_bytes(), type=Setup)
        except (OSError, msgspec.DecodeError) as error:
            raise RunError(f"{self.path}: is not a folder that fit wrote ({error})") from error

    def save_checkpoint(
        self,
        history: list[Epoch],
        variables: Sequence[np.ndarray],
        weights: Sequence[np.ndarray],
        exercise: Sequence[np.ndarray] = (),
    ) -> None:
        """`variables` resume training, and `weights` are the ones to export."""
        self._save(
            "checkpoint",
            history=[_as_array(history)],
            variables=variables,
            weights=weights,
            exercise=exercise,
        )
        with (self.path / "history.csv").open("w", newline="") as file:
            rows = [Epoch.__struct_fields__, *map(msgspec.structs.astuple, history)]
            csv.writer(file).writerows(rows)

    def discard_weights(self) -> None:
        for name in ("checkpoint", "calibration"):
            (self.path / f"{name}.npz").unlink(missing_ok=True)

    def history(self) -> list[Epoch]:
        if not (self.path / "checkpoint.npz").exists():
            return []
        (text,) = self._load("checkpoint", "history")
        return msgspec.json.decode(text.tobytes(), type=list[Epoch])

    def variables(self) -> list[np.ndarray]:
        return self._load("checkpoint", "variables")

    def weights(self) -> list[np.ndarray]:
        return self._load("checkpoint", "weights")

    def exercise_unit(self) -> list[np.ndarray]:
        """Its kernel and bias, if the network was distilled."""
        return self._load("checkpoint", "exercise")

    def save_calibration(self, recordings: Sequence[Floats]) -> None:
        self._save("calibration", frames=[frames.astype(np.float16) for frames in recordings])

    def calibration(self) -> list[Floats]:
        """Features of some training clips, so that export does not need the corpus."""
        return [frames.astype(np.float32) for frames in self._load("calibration", "frames")]

    def _save(self, name: str, **groups: Sequence[np.ndarray]) -> None:
        arrays = {f"{key}.{i}": a for key, group in groups.items() for i, a in enumerate(group)}
        draft = self.path / f"{name}.draft.npz"
        np.savez(draft, allow_pickle=False, **arrays)
        draft.replace(self.path / f"{name}.npz")

    def _load(self, name: str, group: str) -> list[np.ndarray]:
        path = self.path / f"{name}.npz"
        if not path.exists():
            raise RunError(f"{self.path}: has no finished epoch; run fit again to resume it")
        try:
            with np.load(path) as arrays:
                return [arrays[key] for key in arrays.files if key.startswith(f"{group}.")]
        except (ValueError, EOFError, BadZipFile) as error:
            raise RunError(f"{path}: is damaged") from error


def _as_array(history: list[Epoch]) -> np.ndarray:
    return np.frombuffer(msgspec.json.encode(history), np.uint8)


def _differences(old: Struct, new: Struct) -> list[str]:
    return [name for name in old.__struct_fields__ if getattr(old, name) != getattr(new, name)]
