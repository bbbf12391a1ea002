"""The number formats that a network can be exported in."""

from typing import Literal

# `dynamic` stores int8 weights and quantizes activations as they come. It needs no calibration,
# but its dense layers do not load in tflite-runtime 2.14.
Precision = Literal["int8", "dynamic", "float16", "float32"]
