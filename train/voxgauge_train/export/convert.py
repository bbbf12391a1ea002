"""Converts a TensorFlow function to TFLite, with built-in operators only."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import tensorflow as tf
from ai_edge_litert.tools import flatbuffer_utils

from voxgauge_train.export.precision import Precision
from voxgauge_train.export.quiet import quiet

Feed = Mapping[str, np.ndarray]


def convert(
    function: Callable[..., dict[str, tf.Tensor]],
    inputs: Mapping[str, Sequence[int]],
    precision: Precision,
    *,
    calibration: Iterable[Feed] = (),
    float_ops: Sequence[str] = (),
) -> bytes:
    """A model with one signature, whose inputs and outputs are float32 at every precision.

    `function` takes the tensors that `inputs` names and shapes, and returns named tensors.
    `int8` takes its ranges from the `calibration` inputs, and leaves the TFLite operators named in
    `float_ops` (such as "SOFTMAX") in float.
    """
    feeds = [{k: np.asarray(v, np.float32) for k, v in feed.items()} for feed in calibration]
    if precision == "int8" and not feeds:
        raise ValueError("int8 needs calibration inputs")
    specs = {name: tf.TensorSpec(shape, tf.float32, name) for name, shape in inputs.items()}
    with quiet():
        traced = tf.function(function, autograph=False).get_concrete_function(**specs)
        owner = tf.Module()
        owner.weights = list(traced.variables)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([traced], owner)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if precision != "float32":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if precision == "float16":
            converter.target_spec.supported_types = [tf.float16]
        if precision == "int8":
            converter.representative_dataset = lambda: feeds
        if precision == "int8" and float_ops:
            content = _convert_selectively(converter, float_ops)
        else:
            content = converter.convert()
    return _compact(content)


def _convert_selectively(converter: tf.lite.TFLiteConverter, float_ops: Sequence[str]) -> bytes:
    """The debugger is TensorFlow's only public way to leave chosen operators unquantized."""
    options = tf.lite.experimental.QuantizationDebugOptions(denylisted_ops=list(float_ops))
    debugger = tf.lite.experimental.QuantizationDebugger(
        converter=converter, debug_dataset=converter.representative_dataset, debug_options=options
    )
    return bytes(debugger.get_nondebug_quantized_model())


def _compact(content: bytes) -> bytes:
    """Drop inner tensors' names and empty records, which outweigh an unrolled network's graph."""
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(content))
    kept = {0: 0}  # Buffer 0 is the shared empty one.
    for graph in model.subgraphs:
        named = {*graph.inputs, *graph.outputs}
        for index, tensor in enumerate(graph.tensors):
            if index not in named:
                tensor.name = None
            if tensor.quantization is not None and tensor.quantization.scale is None:
                tensor.quantization = None
            empty = model.buffers[tensor.buffer].data is None
            tensor.buffer = 0 if empty else kept.setdefault(tensor.buffer, len(kept))
    for entry in model.metadata or ():
        entry.buffer = kept.setdefault(entry.buffer, len(kept))
    model.buffers = [model.buffers[index] for index in kept]
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
