"""What every task's file provides."""

from voxgauge.features import Floats
from voxgauge.models.backend import Backend
from voxgauge.results import Outcome, Result


class TaskMeter:
    """Measures one go at a task. As it stands it is free speech, which has nothing of its own."""

    def __init__(self, prompt: str | None, backend: Backend) -> None:
        """Runs at every start, so cache what is slow to load."""

    @staticmethod
    def check_prompt(prompt: str) -> None:
        """Raises SettingsError for a prompt that cannot be used."""

    @property
    def finished(self) -> bool:
        """Whether the person has plainly done what was asked, and then fallen silent."""
        return False

    def hear(self, samples: Floats) -> None:
        """The next samples at 16 kHz, cut in the same places whatever the source's blocks."""

    def note(self, result: Result) -> None:
        """The first speech model's result for a hop that `hear` has had."""

    def flush(self) -> None:
        """The audio ends here, or has a gap. More may follow."""

    def outcome(self) -> Outcome:
        """Of all that was heard so far. It may be asked for at any time, and more than once."""
        return Outcome()
