"""The options by which every subcommand chooses its measure."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from cyclopts import Parameter

from indelta import measures
from indelta.cli._costs import CostOptions
from indelta.cli._estimation import numbers
from indelta.cli._options import OptionalFlag
from indelta.costs import Proximities
from indelta.data import Sequences
from indelta.data.channels import has_channels, split_channels
from indelta.measures import DynamicHamming, Measure

# The options that each takes are its parameters, by name.
_MAKERS: dict[str, Callable[..., Measure]] = {
    "om": measures.OM,
    "levenshtein": measures.Levenshtein,
    "lcs": measures.LCS,
    "hamming": measures.Hamming,
    "dynamic-hamming": DynamicHamming.fit,
    "om-local": measures.OMLocal,
    "om-spell-length": measures.OMSpellLength,
    "om-spell": measures.OMSpell,
    "om-transitions": measures.OMTransitions,
    "twed": measures.TWED,
    "common-prefix": measures.CommonPrefix,
    "common-suffix": measures.CommonSuffix,
    "xts": measures.XTS,
    "matching-subsequences": measures.MatchingSubsequences,
    "shared-time-subsequences": measures.SharedTimeSubsequences,
    "spell-subsequences": measures.SpellSubsequences,
    "chi-square": measures.ChiSquare.fit,
    "euclidean": measures.Euclidean.fit,
}


@Parameter(name="*", group="Measure")
@dataclass(frozen=True, kw_only=True)
class MeasureOptions:
    measure: (
        Literal[
            "om",
            "levenshtein",
            "lcs",
            "hamming",
            "dynamic-hamming",
            "om-local",
            "om-spell-length",
            "om-spell",
            "om-transitions",
            "twed",
            "common-prefix",
            "common-suffix",
            "xts",
            "matching-subsequences",
            "shared-time-subsequences",
            "spell-subsequences",
            "chi-square",
            "euclidean",
        ]
        | None
    ) = None
    """By default om, or levenshtein if there are no costs or channels."""
    norm: str | None = None
    """auto, maxlength, minlength, gmean, maxdist, yujianbo or steinhaus."""
    expansion: float | None = None
    """om-spell: the cost of a unit of duration. om-local: the fixed part of an indel."""
    power: float | None = None
    """om-spell and subsequences of spells: durations are raised to it."""
    context: float | None = None
    """om-local: the weight of an indel's neighbours."""
    traminer: OptionalFlag = None
    """om-local: give TraMineR's values in place of the published definition's."""
    exponent: float | None = None
    """om-spell-length: costs are divided by a spell's duration to this power."""
    link: Literal["mean", "gmean"] | None = None
    """om-spell-length: how a substitution combines two durations."""
    origin_weight: float | None = None
    """om-transitions: the weight of a step's own state, from 0 to 1."""
    transition_cost: Literal["constant", "substitution", "rates"] | None = None
    """om-transitions: what a change of state costs."""
    previous: OptionalFlag = None
    """om-transitions: read each step with the state before it too."""
    ends: bool | None = None
    """om-transitions: whether the steps at the ends count."""
    stiffness: float | None = None
    """twed: the cost of each step of displacement."""
    penalty: float | None = None
    """twed: the cost of each step that is compressed away."""
    direction: Literal["both", "previous", "next"] | None = None
    """dynamic-hamming: the rates into a position, out of it, or both."""
    proximities: str | None = None
    """Subsequences: a file with a labelled matrix, or 'costs' to derive them from --costs."""
    length_weights: str | None = None
    """Subsequences: one weight for all lengths, or a list from length 1 such as 1,0.5,0."""
    step: int | None = None
    """chi-square and euclidean: the steps in each window."""
    overlap: OptionalFlag = None
    """chi-square and euclidean: add windows half a step later."""
    breaks: str | None = None
    """chi-square and euclidean: the windows, such as 1:12,13:72."""
    shares: str | None = None
    """chi-square: window, whole, or a number for each state with commas between."""
    costs: CostOptions = field(default_factory=CostOptions)

    def build(self, seqs: Sequences | None) -> Measure:
        """The measure that the options describe. What it estimates comes from `seqs`."""
        joined = seqs is not None and has_channels(seqs)
        name = self.measure or ("om" if self.costs.given() or joined else "levenshtein")
        maker, options = _MAKERS[name], self._options(name, seqs)
        takes = inspect.signature(maker).parameters
        if name == "dynamic-hamming":
            return self._dynamic_hamming(_required(seqs, name), options)
        if name == "lcs" and joined and self.costs.costs is None:
            return measures.OM(self.costs.build(seqs), **options)
        if "costs" in takes and (name != "hamming" or self.costs.given() or joined):
            options["costs"] = self.costs.build(seqs)
        elif self.costs.given() and self.proximities != "costs":
            raise ValueError(f"--measure {name} takes no costs; --measure om does")
        gaps = (
            self.costs.insertion,
            self.costs.deletion,
            self.costs.indel if name == "om-local" else None,
        )
        if name in ("om-local", "twed") and gaps != (None, None, None):
            raise ValueError(f"--measure {name} prices its own gaps; see its options in --help")
        if name == "twed" and self.costs.indel is not None:
            options["indel"] = options["costs"].indel
        weighted = not self.costs.estimation.unweighted_costs
        if name == "om-transitions" and seqs is not None:
            return measures.OMTransitions.fit(seqs, weighted=weighted, **options)
        if "weighted" in takes:
            options["weighted"] = weighted
        return maker(_required(seqs, name), **options) if "seqs" in takes else maker(**options)

    def _options(self, name: str, seqs: Sequences | None) -> dict[str, Any]:
        """The given options, as the maker of the measure takes them."""
        own = (each.name for each in fields(self) if each.name not in ("measure", "costs"))
        options = {key: value for key in own if (value := getattr(self, key)) is not None}
        takes = inspect.signature(_MAKERS[name]).parameters
        for key in options.keys() - takes.keys():
            raise ValueError(f"--{key.replace('_', '-')} does not apply to --measure {name}")
        if "origin_weight" in takes and self.origin_weight is None:
            raise ValueError(f"--measure {name} needs --origin-weight, from 0 to 1")
        if self.proximities == "costs":
            options["proximities"] = Proximities.from_costs(self.costs.build(seqs))
        elif self.proximities is not None:
            options["proximities"] = Proximities.read(self.proximities)
        if self.length_weights is not None:
            weights = numbers(self.length_weights, "--length-weights")
            options["length_weights"] = weights if len(weights) > 1 else weights[0]
        if self.breaks is not None:
            options["breaks"] = list(map(_window, self.breaks.split(",")))
        if self.shares is not None and not self.shares.isalpha():
            options["shares"] = numbers(self.shares, "--shares")
        return options

    def _dynamic_hamming(self, seqs: Sequences, options: dict[str, Any]) -> Measure:
        options |= self.costs.by_position()
        if not has_channels(seqs):
            self.costs.estimation.require_one_channel()
            return DynamicHamming.fit(seqs, **options)
        if options["method"] == "transition-rates":
            options.setdefault("base", 2)
        channels = [DynamicHamming.fit(channel, **options) for channel in split_channels(seqs)]
        return DynamicHamming.from_channels(
            seqs, channels, norm=self.norm, **self.costs.estimation.joining()
        )


def _required(seqs: Sequences | None, name: str) -> Sequences:
    if seqs is None:
        raise ValueError(f"--measure {name} needs sequences to be fitted to")
    return seqs


def _window(text: str) -> tuple[int, int]:
    first, _, last = text.strip().partition(":")
    if not (first.isdecimal() and last.isdecimal()):
        raise ValueError(f"--breaks takes windows such as 1:12,13:72, not {text!r}")
    return int(first), int(last)
