"""The test that a network computes on this machine what it computed when it was exported.

A network that takes one row of descriptors, and not frames, is tested on the `row` it is handed.
"""

import hashlib
import sys
from collections.abc import Collection
from pathlib import Path

import numpy as np

from voxgauge.errors import BundleError
from voxgauge.features import SAMPLE_RATE, Floats, FrontEnd, extract
from voxgauge.models.backend import CPU, Backend
from voxgauge.models.location import SHIPPED
from voxgauge.models.network import Network
from voxgauge.models.spec import NetworkFile
from voxgauge.system.malloc import release_file

_PROBE_FRAMES = 160


def record(
    path: Path,
    front_end: FrontEnd,
    *,
    tolerance: float,
    row: Floats | None = None,
    unchecked: Collection[str] = (),
) -> NetworkFile:
    """Describe a freshly exported network for its `model.yaml`.

    `unchecked` names large outputs, which come from the same layers as the others.
    """
    content = path.read_bytes()
    outputs = _answer(Network(content), front_end, row)
    return NetworkFile(
        file=path.name,
        sha256=hashlib.sha256(content).hexdigest(),
        known_answer={
            name: out.astype(float).round(5).tolist()
            for name, out in outputs.items()
            if name not in unchecked
        },
        tolerance=tolerance,
    )


def load_verified(
    folder: Path,
    expected: NetworkFile,
    front_end: FrontEnd,
    backend: Backend = CPU,
    *,
    row: Floats | None = None,
) -> Network:
    """Load a network, or raise BundleError if its file or its answer is wrong."""
    path = folder / expected.file
    content = _checked(path, _read(path), expected.sha256)
    if backend.kind == "gpu" and (gpu := expected.gpu):
        path = folder / gpu.file
        content = _checked(path, gpu.whole(_read(path), content), gpu.sha256)
    # A mapped file must not be written over. Installers replace theirs; a user's is copied.
    mapped = backend == CPU and sys.platform == "linux" and folder.parent == SHIPPED
    try:
        network = Network(path if mapped else content, backend)
        outputs = _answer(network, front_end, row)
        errors = [np.abs(outputs[name] - out).max() for name, out in expected.known_answer.items()]
    except (ValueError, RuntimeError, KeyError) as error:
        cause = " ".join(str(error).split())
        raise BundleError(f"{path}: does not run as model.yaml describes it ({cause})") from error
    allowed = expected.tolerance * backend.tolerance_factor
    if not np.max(errors) <= allowed:
        raise BundleError(
            f"{path}: failed its known-answer test on {backend.name}"
            f" (off by {np.max(errors):.3g}, allowed {allowed:g})"
        )
    if mapped:
        release_file(path)  # XNNPACK has its own copy of the weights by now.
    return network


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BundleError(f"{path}: {error.strerror}") from error


def _checked(path: Path, content: bytes, sha256: str) -> bytes:
    if hashlib.sha256(content).hexdigest() != sha256:
        raise BundleError(f"{path}: damaged, its checksum is not the one in model.yaml")
    return content


def _answer(network: Network, front_end: FrontEnd, row: Floats | None) -> dict[str, Floats]:
    if row is not None:
        return network.step(row[None])
    steps = -(-_PROBE_FRAMES // network.step_frames)
    frames = extract(probe(steps * network.step_frames * front_end.hop_samples), front_end)
    for step in np.split(frames, steps):
        outputs = network.step(step)
    network.reset()
    return {name: values.ravel() for name, values in outputs.items()}


def probe(samples: int) -> Floats:
    """Buzzing syllables with gliding pitch and resonance. Stored bundles rely on the formula."""
    seconds = np.arange(samples) / SAMPLE_RATE
    cycle = (130 * seconds + 4 * np.sin(5 * seconds)) % 1
    ringing = np.sin(2 * np.pi * cycle * (5 + 2 * np.sin(11 * seconds))) + 0.4 * np.sin(90 * cycle)
    syllables = 0.02 + np.sin(12 * seconds) ** 2
    hiss = 0.001 * np.sin(np.arange(samples) ** 2 % 10_007)
    return np.asarray(0.2 * syllables * ringing * np.exp(-5 * cycle) + hiss, np.float32)
