"""Turns a training run into a bundle that the runtime loads."""

from pathlib import Path
from typing import Any

import msgspec

from voxgauge.descriptors import NAMES, probe_row
from voxgauge.models import known_answer
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge.models.spec import ModelSpec
from voxgauge_train.errors import RunError
from voxgauge_train.export.convert import convert
from voxgauge_train.export.gpu_file import write_gpu_file
from voxgauge_train.export.naming import checked_name
from voxgauge_train.export.precision import Precision
from voxgauge_train.papers.architectures import ARCHITECTURES, build
from voxgauge_train.papers.fitting.run_folder import RunFolder
from voxgauge_train.papers.weights import write_weights

# On a probability. ARM's int8 kernels round differently from x86's, and one level of an int8
# logit can move a probability by a few hundredths. A wrong kernel is off by far more.
TOLERANCES: dict[Precision, float] = {
    "int8": 0.08,
    "dynamic": 0.05,
    "float16": 0.02,
    "float32": 0.002,
}
_NETWORK_FILE, _GPU_FILE = "model.tflite", "gpu.tflite.part"


def export_bundle(
    run: RunFolder,
    folder: Path,
    *,
    precision: Precision | None = None,
    name: str | None = None,
    terms: str | None = None,
) -> Bundle:
    """Write the network and its `model.yaml`. Other files in `folder`, such as a card, stay."""
    recipe, parent = run.setup().recipe, run.setup().parent
    if recipe.research_only:
        raise RunError(f"{run.path}: is for research only, since {recipe.research_only}")
    if recipe.described and precision == "int8":
        raise RunError("dbgnet's loops cannot be calibrated for int8: use --precision dynamic")
    precision = precision or ("dynamic" if recipe.described else "int8")
    terms = "; ".join(filter(None, [terms, parent.terms if parent else None])) or None
    name = checked_name(name or folder.resolve().name)
    architecture = ARCHITECTURES[recipe.architecture]
    model, weights = build(recipe), run.weights()
    model.set_weights(weights)
    step = architecture.streaming_step(
        model, recipe.front_end, *filter(None, [run.exercise_unit()])
    )
    calibration = step.stream(run.calibration() if precision == "int8" else [])
    content = convert(
        step.function, step.inputs, precision, calibration=calibration, float_ops=step.float_ops
    )
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / _NETWORK_FILE
    path.write_bytes(content)
    write_weights(folder, weights, quantized=precision in ("int8", "dynamic"))
    network = known_answer.record(
        path,
        recipe.front_end,
        tolerance=TOLERANCES[precision],
        row=probe_row() if recipe.described else None,
    )
    if step.gpu_function:
        for_gpu = convert(step.gpu_function, step.inputs, precision)
        gpu = write_gpu_file(folder / _GPU_FILE, for_gpu, content)
        network = msgspec.structs.replace(network, gpu=gpu)
    training = {**_provenance(run), "terms": terms, "parameters": model.count_params()}
    if recipe.described:
        training["descriptors"] = [NAMES[int(place)] for place in weights[0]]
    spec = ModelSpec(
        name=name,
        version=f"{precision}-{network.sha256[:8]}",
        description=recipe.description,
        network=network,
        front_end=recipe.front_end,
        hop_frames=architecture.HOP_FRAMES,
        context=architecture.CONTEXT,
        context_frames=architecture.CONTEXT_FRAMES,
        scale=recipe.scale,
        training=training,
    )
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)


def _provenance(run: RunFolder) -> dict[str, Any]:
    """No paths: a bundle travels to other machines."""
    setup = run.setup()
    recipe = msgspec.to_builtins(setup.recipe)
    left_out = ["description", "front_end", "labels", "values"]  # The bundle states these itself.
    left_out += ["preprocess", "convolutions", "imagenet_weights"]
    left_out += [] if setup.recipe.described else ["descriptors"]
    return {
        **({"started_from": setup.parent.name} if setup.parent else {}),
        "corpora": setup.corpora,
        "augmentation": setup.augmentation,
        "speakers": setup.speakers,
        "clips": setup.training_clips,
        "steps": run.history()[-1].steps,
        "recipe": {key: value for key, value in recipe.items() if key not in left_out},
    }
