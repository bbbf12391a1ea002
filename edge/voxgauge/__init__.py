"""Rates the clarity of speech in streaming audio."""

from voxgauge.errors import AudioError, BundleError, SettingsError, VoxgaugeError
from voxgauge.results import Result
from voxgauge.scorer import Scorer

__all__ = ["AudioError", "BundleError", "Result", "Scorer", "SettingsError", "VoxgaugeError"]
