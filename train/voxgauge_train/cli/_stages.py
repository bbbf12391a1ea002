"""Builds the gate from healthy speech, noise and rooms, keeping finished stages."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, read_corpus
from voxgauge_train.data.simulate.corpus import VOWELS_FOLDER, simulate
from voxgauge_train.errors import CorpusError
from voxgauge_train.gate import examples as gate_examples
from voxgauge_train.gate import fit as gate_fit

_GATE_SCENES_PER_DRAW = 4
_GATE_STEPS_PER_DRAW = 6


@dataclass(frozen=True)
class GateBuild:
    healthy: Sequence[Clip]
    acoustics: Acoustics
    work: Path
    draws: int  # From the healthy clips. Every stage grows with it.
    seed: int
    jobs: int

    def gate(self, folder: Path) -> None:
        examples = gate_examples.make_examples(
            self.simulated,
            self.healthy,
            self._vowels,
            self.acoustics,
            scenes=self.draws * _GATE_SCENES_PER_DRAW,
            seed=self.seed,
        )
        model = gate_fit.fit(examples, steps=self.draws * _GATE_STEPS_PER_DRAW, seed=self.seed)
        gate_fit.export(model, examples, folder)

    @cached_property
    def simulated(self) -> Sequence[Clip]:
        folder = self.work / "simulated"
        claim(folder, draws=self.draws, seed=self.seed, clips=len(self.healthy))
        if not (folder / "manifest.csv").exists():
            simulate(self.healthy, folder, draws=self.draws, seed=self.seed, jobs=self.jobs)
        return read_corpus(folder).clips

    @property
    def _vowels(self) -> list[Path]:
        return sorted((self.work / "simulated" / VOWELS_FOLDER).glob("*.flac"))


def claim(folder: Path, **inputs: str | int) -> None:
    """A kept stage must not pass for one made from other inputs."""
    path = folder / "inputs.json"
    earlier = json.loads(path.read_text()) if path.exists() else inputs
    if changed := [name for name, value in inputs.items() if earlier.get(name) != value]:
        raise CorpusError(f"{folder}: was made with other {changed[0]}; give another --work")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(inputs))
