"""Errors whose message is one line that a user can act on."""


class VoxgaugeError(Exception):
    """Base of every error that voxgauge raises on purpose."""


class AudioError(VoxgaugeError):
    """Audio is missing, unreadable or holds samples that cannot be scored."""


class BundleError(VoxgaugeError):
    """A model bundle is missing, damaged or computes wrong values."""


class BackendError(VoxgaugeError):
    """The GPU or delegate that was asked for cannot start, or cannot run a model."""


class SettingsError(VoxgaugeError):
    """A flag, variable or settings file has a wrong name or value."""
