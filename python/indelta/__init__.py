"""How far apart are these sequences, and can that number be trusted?"""

from indelta import datasets, describe, plot
from indelta._native import VERSION as __version__
from indelta._native import instruction_set
from indelta.alignment import Alignment, align
from indelta.auditing import audit, pivot_loss
from indelta.costs import Costs, Proximities
from indelta.data import Sequences, read
from indelta.measures import (
    LCS,
    OM,
    XTS,
    Hamming,
    Levenshtein,
    MatchingSubsequences,
    Measure,
    SharedTimeSubsequences,
    SpellSubsequences,
)
from indelta.pairwise import cdist, pdist
from indelta.typology import (
    Clustering,
    Clusterings,
    Discrepancy,
    assign,
    cluster,
    discrepancy,
    evaluate_groups,
)

__all__ = [
    "LCS",
    "OM",
    "XTS",
    "Alignment",
    "Clustering",
    "Clusterings",
    "Costs",
    "Discrepancy",
    "Hamming",
    "Levenshtein",
    "MatchingSubsequences",
    "Measure",
    "Proximities",
    "Sequences",
    "SharedTimeSubsequences",
    "SpellSubsequences",
    "__version__",
    "align",
    "assign",
    "audit",
    "cdist",
    "cluster",
    "datasets",
    "describe",
    "discrepancy",
    "evaluate_groups",
    "instruction_set",
    "pdist",
    "pivot_loss",
    "plot",
    "read",
]
