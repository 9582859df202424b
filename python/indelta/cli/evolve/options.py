"""The options that the `evolve` commands share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

from indelta import evolution as evo

Numbers = Annotated[list[float], Parameter(consume_multiple=True)]


@Parameter(name="*", group="Indel process")
@dataclass(frozen=True, kw_only=True)
class Rates:
    lam: float = evo.HOMSTRAD.lam
    """The rate of insertions, per site and unit of t."""
    mu: float = evo.HOMSTRAD.mu
    """The rate of deletions."""
    x: float = evo.HOMSTRAD.x
    """The chance that an insertion takes one more residue."""
    y: float = evo.HOMSTRAD.y
    """The chance that a deletion takes one more residue."""

    def process(self) -> evo.GGI:
        return evo.GGI(self.lam, self.mu, self.x, self.y)


@Parameter(name="*", group="Substitutions")
@dataclass(frozen=True, kw_only=True)
class Substitutions:
    substitution: Literal["jc69", "k80", "hky", "gtr", "lg", "wag"] | None = None
    """The model. By default LG for proteins, and for DNA the simplest that takes the options."""
    kappa: float | None = None
    """How many times faster transitions are than transversions (K80, HKY)."""
    exchangeabilities: Annotated[list[float] | None, Parameter(consume_multiple=True)] = None
    """The rates of AC, AG, AT, CG, CT and GT (GTR)."""
    frequencies: Annotated[list[float] | None, Parameter(consume_multiple=True)] = None
    """The frequencies of ACGT, or of ARNDCQEGHILKMFPSTWYV."""

    def model(self, *, protein: bool = False) -> evo.SubstitutionModel:
        given = {name: value for name, value in vars(self).items() if value is not None}
        name = given.pop("substitution", None)
        if name is None:
            name = (
                "lg" if protein else "gtr" if self.exchangeabilities else "hky" if given else "jc69"
            )
        needs, takes = _OPTIONS[name]
        for option in needs - set(given):
            raise ValueError(f"{name.upper()} needs --{option}")
        for option in set(given) - needs - takes:
            raise ValueError(f"{name.upper()} does not take --{option}")
        model: evo.SubstitutionModel = getattr(evo, name.upper())(**given)
        return model


_OPTIONS: dict[str, tuple[set[str], set[str]]] = {
    "jc69": (set(), set()),
    "k80": ({"kappa"}, set()),
    "hky": ({"kappa"}, {"frequencies"}),
    "gtr": ({"exchangeabilities"}, {"frequencies"}),
    "lg": (set(), {"frequencies"}),
    "wag": (set(), {"frequencies"}),
}
