"""The distances: small immutable values that `pdist`, `cdist` and the rest all take."""

from indelta.measures.affixes import CommonPrefix, CommonSuffix
from indelta.measures.base import Measure
from indelta.measures.distributions import ChiSquare, Euclidean
from indelta.measures.dynamic import DynamicHamming
from indelta.measures.edit import LCS, OM, Levenshtein
from indelta.measures.positionwise import Hamming
from indelta.measures.subsequences import (
    XTS,
    MatchingSubsequences,
    SharedTimeSubsequences,
    SpellSubsequences,
)
from indelta.measures.transitions import OMTransitions
from indelta.measures.variants import TWED, OMLocal, OMSpell, OMSpellLength

__all__ = [
    "LCS",
    "OM",
    "TWED",
    "XTS",
    "ChiSquare",
    "CommonPrefix",
    "CommonSuffix",
    "DynamicHamming",
    "Euclidean",
    "Hamming",
    "Levenshtein",
    "MatchingSubsequences",
    "Measure",
    "OMLocal",
    "OMSpell",
    "OMSpellLength",
    "OMTransitions",
    "SharedTimeSubsequences",
    "SpellSubsequences",
]
