"""Estimating the rates and lengths of indels from sequences."""

from indelta.evolution.fitting.aligned import fit_alignments
from indelta.evolution.fitting.optimise import Fit
from indelta.evolution.fitting.unaligned import fit

__all__ = ["Fit", "fit", "fit_alignments"]
