"""Rates the clarity of speech in streaming audio."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from voxgauge.errors import AudioError, BackendError, BundleError, SettingsError, VoxgaugeError

if TYPE_CHECKING:
    from voxgauge.intrusive import CleanSentence, ReferenceTrial, load_reference
    from voxgauge.models.backend import Backend
    from voxgauge.results import Result
    from voxgauge.scoring.files import FileScore, FileScorer, score_file
    from voxgauge.scoring.scorer import Scorer

__version__ = "0.2.0"
__all__ = [
    "AudioError",
    "Backend",
    "BackendError",
    "BundleError",
    "CleanSentence",
    "FileScore",
    "FileScorer",
    "ReferenceTrial",
    "Result",
    "Scorer",
    "SettingsError",
    "VoxgaugeError",
    "load_reference",
    "score_file",
]

# Imported on first use, so that the command can limit BLAS threads before NumPy loads.
_MODULES = {
    "Backend": "models.backend",
    "CleanSentence": "intrusive",
    "FileScore": "scoring.files",
    "FileScorer": "scoring.files",
    "ReferenceTrial": "intrusive",
    "Result": "results",
    "Scorer": "scoring.scorer",
    "load_reference": "intrusive",
    "score_file": "scoring.files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'voxgauge' has no attribute {name!r}")
    return getattr(import_module(f"voxgauge.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
