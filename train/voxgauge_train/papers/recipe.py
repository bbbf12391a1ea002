"""A recipe: the YAML file that says what to train and how."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import yaml
from msgspec import Meta, Struct

from voxgauge.descriptors import NAMES
from voxgauge.features import FrontEnd
from voxgauge.models.spec import Scale
from voxgauge_train.errors import RecipeError

SHIPPED_RECIPES = Path(__file__).parent / "recipes"

_Count = Annotated[int, Meta(ge=1)]
_Share = Annotated[float, Meta(ge=0, lt=1)]
# The CNN needs 24 frames to fill one column.
_Crop = Annotated[int, Meta(ge=24, le=10_000)]

Preprocessing = Literal["non_speech", "trim", "normalise"]


class SplitPlan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    by: Literal["speaker", "clip"] = "speaker"
    test_share: _Share = 0.2
    validation_share: _Share = 0.2  # Of what the test part leaves.
    test_speakers: tuple[str, ...] = ()  # Named instead of drawn.


class DescriptorPlan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    selection: Literal["iaoa", "aoa", "filter", "random"] = "iaoa"
    count: Annotated[int, Meta(ge=1, le=len(NAMES))] = 350
    population: Annotated[int, Meta(ge=2, le=1000)] = 30
    iterations: _Count = 200
    gan_steps: Annotated[int, Meta(ge=0)] = 1000  # 0 leaves the classes as they are.
    windows: Annotated[int, Meta(ge=1, le=100)] = 4  # Seconds described in each copy of a clip.


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """docs/training.md describes each field."""

    architecture: Literal["cnn", "lstm", "dbgnet", "mobilenetv2", "resnet50", "vgg16"]
    description: str = ""
    front_end: FrontEnd = FrontEnd()
    labels: tuple[str, ...] = ("typical", "mild", "moderate", "severe")
    values: tuple[float, ...] = ()  # Each label's score. By default, even steps from 100 to 0.
    soft_targets: bool = False
    unlabelled_as: str | None = None
    split: SplitPlan = SplitPlan()
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    augmented_copies: _Count = 3
    clean_copy: bool = True
    crop_frames: tuple[_Crop, _Crop] | None = None  # Shortest and longest. None is the whole.
    uncropped_share: _Share = 0.0  # The end of training that uses the whole anyway.
    batch_size: _Count = 32
    class_weights: bool = False
    learning_rate: Annotated[float, Meta(gt=0)] = 0.001
    schedule: Literal["constant", "plateau", "cosine"] = "constant"
    plateau_epochs: _Count = 5
    early_stopping_epochs: _Count | None = None
    epochs: _Count = 100
    max_steps: _Count | None = None
    batch_norm: bool = False
    mixed_bfloat16: bool = False
    xla: bool = False
    descriptors: DescriptorPlan = DescriptorPlan()  # For dbgnet.
    preprocess: tuple[Preprocessing, ...] = ()
    convolutions: Annotated[int, Meta(ge=1, le=4)] = 3  # For the cnn.
    imagenet_weights: bool = False  # For the stock image networks.

    def __post_init__(self) -> None:
        if len({label.lower() for label in self.labels}) < max(2, len(self.labels)):
            raise ValueError("labels needs two or more different names")
        values = self.scale.values
        if list(values) != sorted(set(values), reverse=True) or values[0] > 100 or values[-1] < 0:
            raise ValueError("values must fall, within 100 to 0")
        if self.unlabelled_as not in (None, *self.labels):
            raise ValueError(f"unlabelled_as is not one of the labels {list(self.labels)}")
        if self.batch_norm and self.architecture != "cnn":
            raise ValueError("batch_norm is for the cnn only")
        if self.convolutions != 3 and self.architecture != "cnn":
            raise ValueError("convolutions is for the cnn only")
        if self.descriptors != DescriptorPlan() and not self.described:
            raise ValueError("descriptors is for dbgnet only")
        if self.described and (self.crop_frames or self.front_end != FrontEnd()):
            raise ValueError("dbgnet takes no crop_frames or front_end")
        if self.imagenet_weights and not self.is_stock:
            raise ValueError("imagenet_weights is for the stock image networks only")
        if (self.convolutions == 4 or self.is_stock) and min(self.crop_frames or [48]) < 48:
            raise ValueError("so deep a network needs crop_frames of 48 or more")
        if self.crop_frames and self.crop_frames[0] > self.crop_frames[1]:
            raise ValueError("crop_frames is [shortest, longest]")
        if self.front_end.hop_samples % 64 or self.front_end.hop_samples > 1024:
            raise ValueError("front_end.hop_samples must be a multiple of 64, up to 1024")

    @property
    def described(self) -> bool:
        return self.architecture == "dbgnet"

    @property
    def is_stock(self) -> bool:
        return self.architecture not in ("cnn", "lstm", "dbgnet")

    @property
    def research_only(self) -> str | None:
        """What in this recipe the runtime cannot do."""
        if self.preprocess:
            return f"preprocess: {self.preprocess[0]} needs a whole clip"
        if self.is_stock:
            return f"{self.architecture} has no streaming form"
        return "only 3 convolutions have a streaming form" if self.convolutions != 3 else None

    @property
    def scale(self) -> Scale:
        even = np.linspace(100, 0, len(self.labels)).round(1).tolist()
        return Scale(labels=self.labels, values=self.values or tuple(even))


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in SHIPPED_RECIPES.glob("*.yaml"))


def load_recipe(name_or_file: str | Path, overrides: Iterable[str] = ()) -> Recipe:
    """A shipped recipe or a YAML file, with overrides such as `split.by=clip`."""
    path = Path(name_or_file)
    if name_or_file in shipped_recipes():
        path = SHIPPED_RECIPES / f"{name_or_file}.yaml"
    if not path.is_file():
        raise RecipeError(
            f"no recipe {str(name_or_file)!r}: give a YAML file or one of"
            f" {', '.join(shipped_recipes())}"
        )
    try:
        fields = msgspec.convert(yaml.safe_load(path.read_bytes()), dict[str, Any])
        for override in overrides:
            _override(fields, override)
        _check_names(fields)
        # Not strict, because YAML reads 1e-3 as text.
        return msgspec.convert(fields, Recipe, strict=False)
    except (OSError, yaml.YAMLError, msgspec.ValidationError) as error:
        raise RecipeError(f"recipe {name_or_file}: {' '.join(str(error).split())}") from error


def _override(fields: dict[str, Any], override: str) -> None:
    key, equals, value = override.partition("=")
    *sections, name = key.strip().split(".")
    for section in sections:
        fields = fields.setdefault(section, {})
        if not isinstance(fields, dict):
            raise RecipeError(f"cannot set {key}: {section} has no fields")
    if not equals:
        raise RecipeError(f"an override is KEY=VALUE, not {override!r}")
    fields[name] = yaml.safe_load(value)


def _check_names(fields: dict[str, Any]) -> None:
    known = Recipe.__struct_fields__
    for name in fields.keys() - known:
        nearest = difflib.get_close_matches(name, known, 1, cutoff=0)[0]
        raise RecipeError(f"a recipe has no field {name!r}; the nearest is {nearest!r}")
