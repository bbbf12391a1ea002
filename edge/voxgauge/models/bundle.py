"""Finding, reading and writing model bundles: folders with a `model.yaml` and a network."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
import yaml

from voxgauge.errors import BundleError
from voxgauge.features import Floats
from voxgauge.models.backend import CPU, Backend
from voxgauge.models.known_answer import load_verified
from voxgauge.models.location import SHIPPED as SHIPPED
from voxgauge.models.network import Network
from voxgauge.models.spec import FORMAT, ModelSpec

DEFAULT_MODEL = "clarity"
SPEC_FILE = "model.yaml"
# In a checkout this is a link to the top-level `models` folder; the wheel holds a copy.

_Spec = TypeVar("_Spec", bound=msgspec.Struct)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    spec: ModelSpec
    backend: Backend = CPU  # Where `load` puts it.

    @classmethod
    def find(cls, name_or_folder: str | Path, backend: Backend = CPU) -> "Bundle":
        """A shipped model by its name, or else the bundle in that folder."""
        shipped = shipped_models()
        name = name_or_folder.lower() if isinstance(name_or_folder, str) else None
        folder = SHIPPED / name if name in shipped else Path(name_or_folder).expanduser()
        if not folder.is_dir():
            raise BundleError(
                f"no model {str(name_or_folder)!r}: give a bundle folder or one of"
                f" {', '.join(shipped)}"
            )
        return cls(folder, read_spec(folder / SPEC_FILE, ModelSpec), backend)

    def load(self, probe_row: Floats | None = None) -> Network:
        """The bundle's network, having passed its known-answer test.

        A `descriptors` model needs `voxgauge.descriptors.probe_row()`.
        """
        spec = self.spec
        described = spec.context == "descriptors"
        network = load_verified(
            self.folder, spec.network, spec.front_end, self.backend, row=probe_row
        )
        answers = spec.network.known_answer
        output, size = (
            ("probabilities", len(spec.scale.labels)) if spec.scale.values else ("score", 1)
        )
        if len(answers.get(output, ())) != size:
            raise BundleError(f"{self.folder}: its scale needs {size} values in output {output!r}")
        whole_window = spec.context == "window" and network.step_frames == spec.context_frames
        if not (whole_window or described) and network.step_frames != spec.hop_frames:
            raise BundleError(
                f"{self.folder}: the network takes {network.step_frames} frames,"
                " which is neither the hop nor the window"
            )
        return network


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{SPEC_FILE}"))


def read_spec(path: Path, schema: type[_Spec]) -> _Spec:
    try:
        fields = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        if isinstance(fields, dict) and fields.get("format") != FORMAT:
            raise BundleError(
                f"{path}: has format {fields.get('format')!r}, and this voxgauge reads {FORMAT}"
            )
        return msgspec.convert(fields, schema)
    except OSError as error:
        raise BundleError(f"{path}: {error.strerror}") from error
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise BundleError(f"{path}: {' '.join(str(error).split())}") from error


def write_spec(path: Path, spec: msgspec.Struct) -> None:
    fields = msgspec.to_builtins(spec)
    text = yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, allow_unicode=True)
    path.write_text(text, encoding="utf-8")
