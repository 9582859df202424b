"""Figures of sequences and of their groups. Each function returns the Matplotlib figure."""

from indelta.plot.groups import dendrogram, medoids, quality
from indelta.plot.palette import state_colors
from indelta.plot.sequences import distribution, entropy, index

__all__ = ["dendrogram", "distribution", "entropy", "index", "medoids", "quality", "state_colors"]
