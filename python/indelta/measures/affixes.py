"""Distances from what two sequences have in common at one end."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

from indelta._native import measures
from indelta.measures.axioms import Axioms
from indelta.measures.base import Normalisable, Sizes


@dataclass(frozen=True)
class _Affix(Normalisable):
    _auto_norm: ClassVar[str] = "gmean"

    def _build(self) -> measures.Engine:
        return measures.affix(isinstance(self, CommonSuffix))

    def _sizes(self) -> Sizes:
        return Sizes(1, 1, 2)

    def _axioms(self) -> Axioms:
        reason = "It is the length of a path in the tree of all sequences."
        return replace(Axioms.metric(reason), sized_by_length=True)


class CommonPrefix(_Affix):
    """The steps of x and y that come after their longest common prefix (TraMineR's LCP)."""


class CommonSuffix(_Affix):
    """The steps of x and y that come before their longest common suffix (TraMineR's RLCP)."""
