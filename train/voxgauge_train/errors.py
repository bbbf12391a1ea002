"""Errors of the training side. Like the runtime's, each message is one line."""

from voxgauge.errors import VoxgaugeError


class CorpusError(VoxgaugeError):
    """A corpus is missing, malformed or unfit for what was asked of it."""


class RecipeError(VoxgaugeError):
    """A recipe is missing or has a wrong name or value."""


class RunError(VoxgaugeError):
    """A training run's folder is missing, unfinished or belongs to other settings."""
