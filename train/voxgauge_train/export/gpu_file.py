"""Writes the form of a network that the GPU runs, without repeating its largest weights."""

import hashlib
import zlib
from pathlib import Path

from ai_edge_litert.tools import flatbuffer_utils

from voxgauge.models.spec import GpuFile


def write_gpu_file(path: Path, content: bytes, cpu_content: bytes) -> GpuFile:
    buffers = flatbuffer_utils.read_model_from_bytearray(bytearray(cpu_content)).buffers
    largest = max((bytes(each.data) for each in buffers if each.data is not None), key=len)
    before, shared, after = content.partition(largest)
    path.write_bytes(zlib.compress(before + after, 9))
    start = cpu_content.index(shared)
    return GpuFile(
        file=path.name,
        sha256=hashlib.sha256(content).hexdigest(),
        shared=(start, start + len(shared)),
        shared_at=len(before),
    )
