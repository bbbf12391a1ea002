"""Which setting of a rig is better, by how many decibels, and how surely."""

from voxgauge.comparison.analysis import Comparison, Setting, Trial, compare
from voxgauge.comparison.intervals import Estimate

__all__ = ["Comparison", "Estimate", "Setting", "Trial", "compare"]
