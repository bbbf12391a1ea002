"""An experiment's plan: the YAML file that lists what to compare."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml
from msgspec import Meta, Struct

from voxgauge_train.errors import RecipeError
from voxgauge_train.papers.recipe import Recipe, load_recipe

SHIPPED_PLANS = Path(__file__).parent / "plans"

# `random` divides takes, as the papers do. `speakers` tests only on people never heard.
Protocol = Literal["random", "speakers"]
_Name = Annotated[str, Meta(pattern=r"^\w[\w-]*\Z")]  # It becomes a folder.
_Folds = Annotated[int, Meta(ge=2)]


class Variant(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    set: dict[str, Any] = {}
    grid: dict[str, list[Any]] = {}  # One variant for each combination of these values.
    protocols: tuple[Protocol, ...] = ("random",)
    sex: Literal["F", "M"] | None = None
    start_from: str | None = None  # An earlier variant, whose first model is fine-tuned.


class Size(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    set: dict[str, Any] = {}
    folds: _Folds | None = None  # For `random`. Without them, the recipe's one split.
    folds_run: Annotated[int, Meta(ge=1)] | None = None  # Only the first of those folds.
    speaker_folds: _Folds = 5
    seeds: Annotated[int, Meta(ge=1)] = 1
    only: tuple[str, ...] = ()


class Plan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    description: str
    recipe: str
    variants: Annotated[dict[_Name, Variant], Meta(min_length=1)]
    # `logistic` stands in for dbgnet's network, where only the choice of descriptors is compared.
    classifier: Literal["network", "logistic"] = "network"
    full: Size = Size()
    small: Size = Size()


@dataclass(frozen=True)
class Arm:
    """One row of the results, before it is divided into folds."""

    name: str
    recipe: Recipe
    variant: Variant


def shipped_plans() -> list[str]:
    return sorted(path.stem for path in SHIPPED_PLANS.glob("*.yaml"))


def load_plan(name_or_file: str) -> Plan:
    shipped = name_or_file in shipped_plans()
    path = SHIPPED_PLANS / f"{name_or_file}.yaml" if shipped else Path(name_or_file)
    if not path.is_file():
        raise RecipeError(
            f"no experiment {name_or_file!r}: give a YAML file or one of"
            f" {', '.join(shipped_plans())}"
        )
    try:
        return msgspec.convert(yaml.safe_load(path.read_bytes()), Plan)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise RecipeError(f"experiment {name_or_file}: {' '.join(str(error).split())}") from error


def arms(plan: Plan, size: Size, overrides: Sequence[str] = ()) -> list[Arm]:
    """A variant's settings come last, so that an override cannot erase what is being compared."""
    found: dict[str, Arm] = {}
    for name, variant in plan.variants.items():
        for values in product(*variant.grid.values()):
            own = variant.set | dict(zip(variant.grid, values, strict=True))
            recipe = load_recipe(plan.recipe, [*_written(size.set), *overrides, *_written(own)])
            if variant.start_from and variant.start_from not in found:
                raise RecipeError(f"{name} starts from {variant.start_from!r}, which is not above")
            if plan.classifier == "logistic" and not recipe.described:
                raise RecipeError("the logistic classifier needs a dbgnet recipe")
            arm = Arm("-".join([name, *map(str, values)]), recipe, variant)
            found[arm.name] = arm
    if unknown := set(size.only) - found.keys():
        raise RecipeError(f"no variant {min(unknown)!r}: choose from {', '.join(found)}")
    wanted = set(size.only or found)
    for arm in reversed(found.values()):
        if arm.name in wanted and arm.variant.start_from:
            wanted.add(arm.variant.start_from)
    return [arm for arm in found.values() if arm.name in wanted]


def _written(fields: dict[str, Any]) -> list[str]:
    return [f"{key}={json.dumps(value)}" for key, value in fields.items()]
