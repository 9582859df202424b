"""What the indel cost does to Optimal Matching: over a data set, and for one pair."""

from indelta.sweeps.compute import sweep
from indelta.sweeps.curve import IndelCurve, indel_curve
from indelta.sweeps.landmarks import Landmarks
from indelta.sweeps.result import Sweep

__all__ = ["IndelCurve", "Landmarks", "Sweep", "indel_curve", "sweep"]
