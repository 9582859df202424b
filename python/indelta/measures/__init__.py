"""The distances: small immutable values that `pdist`, `cdist` and the rest all take."""

from indelta.measures.base import Measure
from indelta.measures.edit import LCS, OM, Levenshtein
from indelta.measures.positionwise import Hamming
from indelta.measures.subsequences import (
    XTS,
    MatchingSubsequences,
    SharedTimeSubsequences,
    SpellSubsequences,
)

__all__ = [
    "LCS",
    "OM",
    "XTS",
    "Hamming",
    "Levenshtein",
    "MatchingSubsequences",
    "Measure",
    "SharedTimeSubsequences",
    "SpellSubsequences",
]
