"""The options by which every subcommand comes by its costs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from cyclopts import Parameter

from indelta.costs import Costs
from indelta.data import Sequences

_ESTIMATED: dict[str, Callable[[Sequences], Costs]] = {"transition-rates": Costs.transition_rates}


@Parameter(name="*", group="Costs")
@dataclass(frozen=True, kw_only=True)
class CostOptions:
    costs: str | None = None
    """A file with a labelled cost matrix, one number for every mismatch, or transition-rates."""
    indel: float | None = None
    """The cost of an insertion or deletion. By default, half the largest substitution cost."""
    insertion: float | None = None
    """The cost of an insertion alone."""
    deletion: float | None = None
    """The cost of a deletion alone."""
    gap_open: float | None = None
    """What each gap costs beyond its indels."""
    missing_cost: float | None = None
    """The cost between the missing state and any other."""

    def given(self) -> bool:
        return any(option is not None for option in astuple(self))

    def build(self, seqs: Sequences | None) -> Costs:
        """The costs that the options describe. Estimated ones come from `seqs`."""
        gaps: dict[str, Any] = {"insertion": self.insertion, "deletion": self.deletion}
        costs = self._substitutions(seqs).with_indel(self.indel, gap_open=self.gap_open, **gaps)
        return costs if self.missing_cost is None else costs.with_missing(self.missing_cost)

    def _substitutions(self, seqs: Sequences | None) -> Costs:
        if self.costs is None:
            raise ValueError("this needs --costs: a file, a number or transition-rates")
        if self.costs in _ESTIMATED:
            if seqs is None:
                raise ValueError(f"--costs {self.costs} needs sequences to estimate the costs from")
            return _ESTIMATED[self.costs](seqs)
        if Path(self.costs).exists():
            return Costs.read(self.costs)
        try:
            mismatch = float(self.costs)
        except ValueError:
            names = ", ".join(_ESTIMATED)
            raise ValueError(
                f"--costs {self.costs} is not a file, a number or one of: {names}"
            ) from None
        return Costs(mismatch, indel=mismatch / 2)
