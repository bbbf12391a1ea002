"""Reading a known prompt aloud: how much of it was recognised, word by word and sound by sound."""

from voxgauge.tasks.reading.meter import ReadingMeter

__all__ = ["ReadingMeter"]
