"""Where a model's network runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct

from voxgauge.errors import SettingsError
from voxgauge.models.interpreted import Interpreted

BackendKind = Literal["cpu", "gpu"]


class Engine(Protocol):
    """Runs the one signature of a TFLite file."""

    zeros: Mapping[str, np.ndarray]  # For each input, the tensor that means zero.
    outputs: list[str]

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]: ...


class Backend(Struct, frozen=True):
    """The CPU, LiteRT's GPU accelerator, or the external `delegate` library at a path."""

    kind: BackendKind = "cpu"
    delegate: Path | None = None

    def __post_init__(self) -> None:
        if self.kind not in ("cpu", "gpu"):
            raise SettingsError(f"the backend is cpu or gpu, not {self.kind!r}")
        if self.delegate and self.kind == "gpu":
            raise SettingsError("give the gpu backend or a delegate, not both")

    @property
    def name(self) -> str:
        return f"delegate:{self.delegate.name}" if self.delegate else self.kind

    @property
    def tolerance_factor(self) -> float:
        """Known answers come from the CPU's integer kernels; accelerators round at other places."""
        return 1 if self == CPU else 2

    def open(self, content: bytes | Path) -> Engine:
        """Raises BackendError if the backend cannot start or cannot run this network."""
        if self.kind == "gpu":
            from voxgauge.models.gpu import OnGpu

            return OnGpu(content.read_bytes() if isinstance(content, Path) else content)
        return Interpreted(content, self.delegate)


CPU = Backend()
