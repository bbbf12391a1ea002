"""Turns a training run into a bundle that the runtime loads."""

from pathlib import Path
from typing import Any

import msgspec

from voxgauge.errors import BundleError
from voxgauge.models import known_answer
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge.models.spec import ModelSpec
from voxgauge_train.architectures import ARCHITECTURES
from voxgauge_train.architectures.step import STEP_FRAMES
from voxgauge_train.export.convert import convert
from voxgauge_train.export.precision import Precision
from voxgauge_train.fitting.run_folder import RunFolder

# On a probability. ARM's int8 kernels round differently from x86's, and one level of an int8
# logit can move a probability by a few hundredths. A wrong kernel is off by far more.
TOLERANCES: dict[Precision, float] = {
    "int8": 0.08,
    "dynamic": 0.05,
    "float16": 0.02,
    "float32": 0.002,
}
_NETWORK_FILE = "model.tflite"


def export_bundle(
    run: RunFolder,
    folder: Path,
    *,
    precision: Precision = "int8",
    name: str | None = None,
    terms: str | None = None,
) -> Bundle:
    """Write the network and its `model.yaml`. Other files in `folder`, such as a card, stay."""
    recipe = run.setup().recipe
    name = _checked(name or folder.resolve().name)
    architecture = ARCHITECTURES[recipe.architecture]
    model = architecture.build(recipe.front_end, len(recipe.labels))
    model.set_weights(run.weights())
    step = architecture.streaming_step(model, recipe.front_end)
    calibration = step.stream(run.calibration() if precision == "int8" else [])
    content = convert(
        step.function, step.inputs, precision, calibration=calibration, float_ops=step.float_ops
    )
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / _NETWORK_FILE
    path.write_bytes(content)
    network = known_answer.record(path, recipe.front_end, tolerance=TOLERANCES[precision])
    spec = ModelSpec(
        name=name,
        version=f"{precision}-{network.sha256[:8]}",
        description=recipe.description,
        network=network,
        front_end=recipe.front_end,
        hop_frames=STEP_FRAMES,
        context=architecture.CONTEXT,
        context_frames=architecture.CONTEXT_FRAMES,
        scale=recipe.scale,
        training={**_provenance(run), "terms": terms, "parameters": model.count_params()},
    )
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)


def _checked(name: str) -> str:
    rule = next(field.type for field in msgspec.structs.fields(ModelSpec) if field.name == "name")
    try:
        return str(msgspec.convert(name, rule))
    except msgspec.ValidationError as error:
        raise BundleError(
            f"a model cannot be named {name!r}: give --name with letters, digits, '.', '_' or '-'"
        ) from error


def _provenance(run: RunFolder) -> dict[str, Any]:
    """No paths: a bundle travels to other machines."""
    setup = run.setup()
    recipe = msgspec.to_builtins(setup.recipe)
    stated_elsewhere = ("description", "front_end", "labels", "values")
    return {
        "corpora": setup.corpora,
        "augmentation": setup.augmentation,
        "speakers": setup.speakers,
        "clips": setup.training_clips,
        "steps": run.history()[-1].steps,
        "recipe": {key: value for key, value in recipe.items() if key not in stated_elsewhere},
    }
