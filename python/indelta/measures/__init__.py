"""The distances: small immutable values that `pdist`, `cdist` and the rest all take."""

from indelta.measures.base import Measure
from indelta.measures.edit import LCS, OM, Levenshtein
from indelta.measures.positionwise import Hamming

__all__ = ["LCS", "OM", "Hamming", "Levenshtein", "Measure"]
