"""Trains the three-branch network in a folder, and predicts with it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch
from tqdm import tqdm

from voxgauge.errors import AudioError
from voxgauge.features import Floats
from voxgauge.hearing import Audiogram
from voxgauge_train.errors import RunError
from voxgauge_train.hearing.metrics import agreement
from voxgauge_train.hearing.three_branch.encoders import Encoders, load
from voxgauge_train.hearing.three_branch.network import ThreeBranchNetwork
from voxgauge_train.hearing.three_branch.settings import Settings
from voxgauge_train.optimiser import device

_SETTINGS_FILE, _BEST_FILE, _LATEST_FILE = "settings.json", "best.pt", "latest.pt"


@dataclass(frozen=True)
class Heard:
    """A signal as one listener heard it, with one ear or two."""

    name: str
    ears: Floats
    audiograms: Sequence[Audiogram]
    score: float | None  # From 0 to 100.


@dataclass(frozen=True)
class Item:
    encoded: Path
    audiograms: Sequence[Audiogram]
    score: float | None


class Run:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        self._encoders = Encoders(settings, folder / "cache")

    @classmethod
    def open(cls, folder: Path) -> "Run":
        """A run that has finished at least one epoch."""
        if not (folder / _BEST_FILE).is_file():
            raise RunError(f"{folder}: holds no trained network; make one with hearing-paper")
        settings = _read_settings(folder)
        if settings.data == "cpc3" and settings.split == "unseen" and settings.format == 1:
            raise RunError(
                f"{folder}: its unseen split shared sentences with validation; train it again"
            )
        return cls(folder, settings)

    @classmethod
    def start(cls, folder: Path, settings: Settings) -> "Run":
        """A new run, or the one in `folder` if its settings are the same."""
        if (folder / _LATEST_FILE).exists() and _read_settings(folder) != settings:
            raise RunError(f"{folder}: holds a run with other settings or data; choose another")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _SETTINGS_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(settings)))
        return cls(folder, settings)

    def encode(self, signals: Iterable[Heard]) -> list[Item]:
        items = []
        for signal in tqdm(signals, "encoding", disable=None):
            try:
                path = self._encoders.cached(signal.ears)
            except AudioError as error:
                raise AudioError(f"{signal.name}: {error}") from error
            items.append(Item(path, signal.audiograms, signal.score))
        return items

    def fit(
        self,
        training: Sequence[Item],
        validation: Sequence[Item],
        epochs: int,
        report: Callable[[str], None],
    ) -> None:
        """Adam on the better ear's absolute error, one signal at a time. Keeps the best epoch."""
        torch.manual_seed(self.settings.seed)
        network = self._network(training[0])
        optimizer = torch.optim.Adam(network.parameters(), self.settings.learning_rate, fused=True)
        done, least_error = 0, float("inf")
        if (self.folder / _LATEST_FILE).exists():
            weights, moments, done, least_error = self._load(_LATEST_FILE)
            network.load_state_dict(weights)
            optimizer.load_state_dict(moments)
        for epoch in range(done + 1, epochs + 1):
            rng = np.random.default_rng([self.settings.seed, epoch])
            torch.manual_seed(rng.integers(2**32))
            network.train()
            for index in tqdm(rng.permutation(len(training)), leave=False, disable=None):
                item = training[index]
                optimizer.zero_grad()
                (100 * _ear_scores(network, item).max() - item.score).abs().div(100).backward()
                optimizer.step()
            predicted = [ears.max() for ears in _predict(network, validation)]
            found = agreement(predicted, np.array([item.score for item in validation]))
            report(f"epoch {epoch} of {epochs}: validation has {found}")
            if found.rmse < least_error:
                least_error = found.rmse
                self._save(_BEST_FILE, [network.state_dict()])
            state = [network.state_dict(), optimizer.state_dict(), epoch, least_error]
            self._save(_LATEST_FILE, state)

    def predict(self, items: Sequence[Item]) -> list[Floats]:
        """Each item's score for each ear, from 0 to 100. The listener's is the highest."""
        network = self._network(items[0])
        network.load_state_dict(self._load(_BEST_FILE)[0])
        return _predict(network, items)

    def _network(self, sample: Item) -> ThreeBranchNetwork:
        encoded = load(sample.encoded)
        whisper, speech = (encoded[branch].shape[-1] for branch in ("whisper", "speech"))
        return ThreeBranchNetwork(whisper, speech, self.settings.width).to(device())

    def _load(self, name: str) -> list:
        return list(torch.load(self.folder / name, device(), weights_only=True))

    def _save(self, name: str, state: list) -> None:
        partial = self.folder / f"{name}.partial"
        torch.save(state, partial)
        partial.replace(self.folder / name)


def _read_settings(folder: Path) -> Settings:
    try:
        return msgspec.json.decode((folder / _SETTINGS_FILE).read_bytes(), type=Settings)
    except msgspec.DecodeError as error:
        raise RunError(f"{folder / _SETTINGS_FILE}: {error}") from error


def _ear_scores(network: ThreeBranchNetwork, item: Item) -> torch.Tensor:
    audiograms = torch.tensor(item.audiograms, dtype=torch.float32, device=device())
    return network(load(item.encoded), audiograms)


@torch.no_grad()
def _predict(network: ThreeBranchNetwork, items: Sequence[Item]) -> list[Floats]:
    network.eval()
    return [100 * _ear_scores(network, item).cpu().numpy() for item in items]
