"""How far apart are these sequences, and can that number be trusted?"""

from indelta import datasets, describe, plot
from indelta._native import VERSION as __version__
from indelta._native import instruction_set
from indelta.alignment import Alignment, align
from indelta.auditing import audit, pivot_loss
from indelta.correlation import correlate
from indelta.costs import Costs, Proximities
from indelta.data import Sequences, read
from indelta.data.channels import join_channels, split_channels
from indelta.measures import (
    LCS,
    OM,
    TWED,
    XTS,
    ChiSquare,
    CommonPrefix,
    CommonSuffix,
    DynamicHamming,
    Euclidean,
    Hamming,
    Levenshtein,
    MatchingSubsequences,
    Measure,
    OMLocal,
    OMSpell,
    OMSpellLength,
    OMTransitions,
    SharedTimeSubsequences,
    SpellSubsequences,
)
from indelta.pairwise import cdist, pdist
from indelta.search import Index
from indelta.sweeps import indel_curve, sweep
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
    "TWED",
    "XTS",
    "Alignment",
    "ChiSquare",
    "Clustering",
    "Clusterings",
    "CommonPrefix",
    "CommonSuffix",
    "Costs",
    "Discrepancy",
    "DynamicHamming",
    "Euclidean",
    "Hamming",
    "Index",
    "Levenshtein",
    "MatchingSubsequences",
    "Measure",
    "OMLocal",
    "OMSpell",
    "OMSpellLength",
    "OMTransitions",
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
    "correlate",
    "datasets",
    "describe",
    "discrepancy",
    "evaluate_groups",
    "indel_curve",
    "instruction_set",
    "join_channels",
    "pdist",
    "pivot_loss",
    "plot",
    "read",
    "split_channels",
    "sweep",
]
