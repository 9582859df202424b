"""The options by which every subcommand chooses its measure."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from cyclopts import Parameter

from indelta.cli._costs import CostOptions
from indelta.data import Sequences
from indelta.measures import LCS, OM, Hamming, Levenshtein, Measure


@Parameter(name="*", group="Measure")
@dataclass(frozen=True, kw_only=True)
class MeasureOptions:
    measure: Literal["om", "levenshtein", "lcs", "hamming"] | None = None
    """By default om, or levenshtein if no costs are given."""
    norm: str | None = None
    """auto, maxlength, minlength, gmean, maxdist, yujianbo or steinhaus."""
    costs: CostOptions = field(default_factory=CostOptions)

    def build(self, seqs: Sequences | None) -> Measure:
        """The measure that the options describe. What it estimates comes from `seqs`."""
        name = self.measure or ("om" if self.costs.given() else "levenshtein")
        if name == "om":
            return OM(self.costs.build(seqs), norm=self.norm)
        if name == "hamming":
            return Hamming(self.costs.build(seqs) if self.costs.given() else None, norm=self.norm)
        if self.costs.given():
            raise ValueError(f"--measure {name} takes no costs; --measure om does")
        return (LCS if name == "lcs" else Levenshtein)(norm=self.norm)
