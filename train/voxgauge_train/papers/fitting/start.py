"""The trained model that `fit --from` starts with."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from voxgauge.models.bundle import Bundle
from voxgauge_train.errors import RunError
from voxgauge_train.papers.fitting.run_folder import Parent, RunFolder
from voxgauge_train.papers.recipe import Recipe
from voxgauge_train.papers.weights import WEIGHTS_FILE, read_weights


@dataclass(frozen=True)
class Start:
    parent: Parent
    recipe: Recipe
    weights: list[np.ndarray]

    @classmethod
    def find(cls, source: str | Path) -> "Start":
        """From a run's folder, a bundle's folder or a shipped model's name."""
        if (Path(source) / "run.json").is_file():
            run = RunFolder(Path(source))
            setup, name = run.setup(), run.path.resolve().name
            recipe, weights, speakers = setup.recipe, run.weights(), setup.speakers
            terms = setup.parent.terms if setup.parent else None
        else:
            bundle = Bundle.find(source)
            spec, name = bundle.spec, bundle.spec.name
            if not (bundle.folder / WEIGHTS_FILE).is_file() or "recipe" not in spec.training:
                raise RunError(
                    f"{name} cannot be trained further: it has no {WEIGHTS_FILE}, which export"
                    " writes for the cnn, the lstm and dbgnet"
                )
            fields = {"front_end": spec.front_end, "labels": spec.scale.labels}
            recipe = msgspec.convert(spec.training["recipe"] | msgspec.to_builtins(fields), Recipe)
            weights, terms = read_weights(bundle), spec.training.get("terms")
            speakers = list(map(str, spec.training["speakers"]))
        digest = hashlib.sha256(b"".join(weight.tobytes() for weight in weights)).hexdigest()
        parent = Parent(name=name, digest=digest[:8], speakers=speakers, terms=terms)
        return cls(parent, recipe, weights)

    def weights_for(self, recipe: Recipe) -> list[np.ndarray]:
        """All of them, or all but the output layer's if the recipe has other labels."""
        theirs, ours = _shape(self.recipe), _shape(recipe)
        for field in (field for field in ours if ours[field] != theirs[field]):
            raise RunError(
                f"{self.parent.name} has {field} {theirs[field]}, and this recipe {ours[field]}:"
                " choose its recipe, or change the field with --set"
            )
        return self.weights if recipe.labels == self.recipe.labels else self.weights[:-2]


def _shape(recipe: Recipe) -> dict[str, object]:
    front_end = msgspec.structs.asdict(recipe.front_end)
    return {
        "architecture": recipe.architecture,
        "convolutions": recipe.convolutions,
        "descriptors.count": recipe.descriptors.count,
        **{f"front_end.{name}": value for name, value in front_end.items()},
    }
