"""The reading task."""

from voxgauge.tasks.meter import TaskMeter
from voxgauge.tasks.reading.prompt import pronounce


class ReadingMeter(TaskMeter):
    @staticmethod
    def check_prompt(prompt: str) -> None:
        pronounce(prompt)
