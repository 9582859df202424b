"""The named ways to come by `Costs`. Each loads its own module when it is first used."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from indelta.costs.estimated import Missing
    from indelta.costs.model import Costs
    from indelta.costs.tables import Indels
    from indelta.costs.walks import Graph
    from indelta.data.sequences import SequencesLike


class Sources:
    """The constructors of `Costs`: from a file, from data, or from a model."""

    @staticmethod
    def read(
        path: str | os.PathLike[str],
        *,
        states: Iterable[Hashable] | None = None,
        indel: Indels | None = None,
        insertion: Indels | None = None,
        deletion: Indels | None = None,
        missing: float | None = None,
        gap_open: float | None = None,
        **format_options: Any,
    ) -> Costs:
        """Reads a square table whose first row and column name the states.

        A table without labels needs `states`. Gap costs that are given win over any that `write`
        left in the file. `format_options` are those of `indelta.read`.
        """
        from indelta.costs import files

        gaps = {"indel": indel, "insertion": insertion, "deletion": deletion, "gap_open": gap_open}
        return files.read(path, states, gaps, missing, format_options)

    @staticmethod
    def constant(
        seqs: SequencesLike, cost: float = 2, *, missing: Missing = None, indel: Indels | None = 1
    ) -> Costs:
        """One cost between any two states of `seqs` (TraMineR's CONSTANT)."""
        from indelta.costs import estimated

        return estimated.constant(seqs, cost, missing=missing, indel=indel)

    @staticmethod
    def transition_rates(
        seqs: SequencesLike,
        *,
        base: float = 2,
        lag: int = 1,
        weighted: bool = True,
        missing: Missing = None,
        indel: Indels | None = None,
    ) -> Costs:
        """`base` less the rates at which two states follow one another, `lag` steps on (TRATE).

        `weighted` uses the case weights. `missing` is the cost between the missing state and any
        other, by default `base`; "estimate" treats it as any state, and "ignore" leaves it out.
        """
        from indelta.costs import estimated

        return estimated.transition_rates(
            seqs, base=base, lag=lag, weighted=weighted, missing=missing, indel=indel
        )

    @staticmethod
    def shared_future(
        seqs: SequencesLike,
        *,
        lag: int = 1,
        weighted: bool = True,
        missing: Missing = None,
        indel: Indels | None = None,
    ) -> Costs:
        """The χ² distance between where two states lead (FUTURE). See `transition_rates`."""
        from indelta.costs import estimated

        return estimated.shared_future(
            seqs, lag=lag, weighted=weighted, missing=missing, indel=indel
        )

    @staticmethod
    def from_frequencies(
        seqs: SequencesLike, *, log: bool = False, weighted: bool = True, missing: Missing = None
    ) -> Costs:
        """An indel of 1/f for a state of frequency f (INDELS), or `log` 2/(1 + f) (INDELSLOG).

        A substitution costs its two indels. The missing state is estimated like any other.
        """
        from indelta.costs import estimated

        return estimated.from_frequencies(seqs, log=log, weighted=weighted, missing=missing)

    @staticmethod
    def from_features(
        features: pd.DataFrame | Mapping[Hashable, Mapping[Any, Any]],
        *,
        weights: Mapping[Any, float] | Iterable[float] | None = None,
        missing: float | None = None,
        indel: Indels | None = None,
    ) -> Costs:
        """Gower's dissimilarity between the rows of a table indexed by state (FEATURES).

        Numbers and ordered categories differ by their share of the range; all else by 0 or 1.
        """
        from indelta.costs import features as gower

        return gower.from_features(features, weights=weights, missing=missing, indel=indel)

    @staticmethod
    def from_channels(
        seqs: SequencesLike,
        costs: Iterable[Costs] | None = None,
        *,
        weights: Iterable[float] | None = None,
        link: str = "sum",
    ) -> Costs:
        """The weighted "sum" or "mean" of each channel's costs, for `seqs` from `join_channels`.

        By default a mismatch costs 2 in each channel, and an indel 1.
        """
        from indelta.costs import channels

        return channels.from_channels(seqs, costs, weights=weights, link=link)

    @staticmethod
    def keyboard(
        layout: str | Sequence[str] = "qwerty",
        *,
        steps: int = 1,
        indel: Indels = 3,
        gap_open: float = 0,
    ) -> Costs:
        """Whole-number costs for typing errors: `from_graph` over the keys that touch.

        `layout` is "qwerty", "qwertz", "azerty", "dvorak", or rows of keys on a left-aligned grid,
        in which a space is no key. Symbols off the layout substitute at the largest cost.
        """
        from indelta.costs import walks

        return walks.keyboard(layout, steps=steps, indel=indel, gap_open=gap_open)

    @staticmethod
    def from_graph(
        graph: Graph,
        *,
        steps: int = 1,
        affinity: float = 21,
        scale: float = 0.5,
        decimals: int | None = None,
        indel: Indels | None = None,
    ) -> Costs:
        """`from_transitions` for a walk that favours each neighbour by the factor `affinity`.

        `graph` is a list of edges, a mapping from each state to its neighbours, or a NetworkX
        graph. Edges have no direction and no weight. An infinite `affinity` keeps to the edges.
        """
        from indelta.costs import walks

        return walks.from_graph(
            graph, steps=steps, affinity=affinity, scale=scale, decimals=decimals, indel=indel
        )

    @staticmethod
    def from_transitions(
        transitions: ArrayLike | pd.DataFrame,
        states: Iterable[Hashable] | None = None,
        *,
        steps: int = 1,
        background: Indels | None = None,
        scale: float = 0.5,
        decimals: int | None = None,
        indel: Indels | None = None,
    ) -> Costs:
        """Log-odds costs from the probabilities or counts of moving from row to column.

        The odds of a pair are the chance of getting from one to the other in `steps` moves, over
        the `background` frequency of the other, averaged over both directions. The likeliest pair
        costs 1, and each halving of the odds adds `scale`. `decimals` rounds the result.
        """
        from indelta.costs import walks

        shape: dict[str, Any] = {"scale": scale, "decimals": decimals, "indel": indel}
        return walks.from_transitions(
            transitions, states, steps=steps, background=background, **shape
        )

    @staticmethod
    def nucleotides(
        *,
        transition: float = 1,
        transversion: float = 1,
        rna: bool = False,
        other: float | None = None,
        indel: Indels | None = None,
        gap_open: float = 0,
    ) -> Costs:
        """Costs over ACGT, or ACGU for `rna`. An indel defaults to the cost of a transversion.

        With `other`, any further symbol, such as N, substitutes at that cost.
        """
        from indelta.costs import molecular

        gaps: dict[str, Any] = {"indel": indel, "gap_open": gap_open}
        return molecular.nucleotides(
            transition=transition, transversion=transversion, rna=rna, other=other, **gaps
        )

    @staticmethod
    def from_scores(
        scores: str | os.PathLike[str] | Mapping[Any, float] | ArrayLike | pd.DataFrame,
        states: Iterable[Hashable] | None = None,
        *,
        gap: float = 4,
        gap_open: float = 0,
    ) -> Costs:
        """Costs whose cheapest alignments are the best global ones under a matrix such as BLOSUM62.

        `scores` is a Biopython matrix or its name, a file, a labelled DataFrame, a mapping of
        pairs, or an array with `states`; otherwise `states` picks the symbols to keep. A gap of k
        symbols lowers the score by `gap_open + k * gap`. The distance is then the score of x with
        itself, plus that of y with itself, less twice the score of the alignment.
        """
        from indelta.costs import molecular

        return molecular.from_scores(scores, states, gap=gap, gap_open=gap_open)
