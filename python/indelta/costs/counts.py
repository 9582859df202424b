"""How often states occur and follow one another. Tables are in the order of the states."""

from __future__ import annotations

import operator

import numpy as np
from numpy.typing import NDArray

from indelta.costs.tables import Floats
from indelta.data.channels import merged, spell_ends
from indelta.data.sequences import Sequences

_MOST_POSITIONS = 1_000_000


def transition_counts(seqs: Sequences, *, weighted: bool, lag: int = 1) -> Floats:
    """How often each state is followed by each, `lag` steps on. No spell is expanded."""
    if _checked_lag(lag) < 0:
        return transition_counts(seqs, weighted=weighted, lag=-lag).T
    codes, ends = spell_ends(seqs, "counting transitions")
    rows = np.repeat(np.arange(len(seqs)), np.diff(seqs.encoded.spells().offsets))
    # Between two cuts, neither the state nor the one `lag` steps on changes.
    cuts = merged((ends, ends - lag))
    cuts = cuts[cuts <= ends.max(initial=0) - lag]
    now, later = np.searchsorted(ends, cuts), np.searchsorted(ends, cuts + lag)
    steps = np.diff(cuts, prepend=0) * (rows[now] == rows[later])
    size = len(seqs.states)
    weights = steps * case_weights(seqs, weighted=weighted)[rows[now]]
    return _tally(codes[now] * size + codes[later], weights, (size, size))


def transition_counts_by_position(seqs: Sequences, *, weighted: bool, lag: int = 1) -> Floats:
    """For each position, how often each state there is followed by each, `lag` steps on."""
    codes, positions, rows = _cells(seqs)
    later = positions + _checked_lag(lag)
    cells = np.flatnonzero((later >= 0) & (later < seqs.lengths[rows]))
    size = len(seqs.states)
    bins = (positions[cells] * size + codes[cells]) * size + codes[cells + lag]
    return _tally(
        bins, case_weights(seqs, weighted=weighted)[rows[cells]], (width(seqs), size, size)
    )


def state_times(seqs: Sequences, weights: Floats) -> Floats:
    """The time spent in each state, with a weight for each sequence."""
    codes, offsets, durations = seqs.encoded.spells()
    assert durations is not None
    times = durations * np.repeat(weights, np.diff(offsets))
    return _tally(codes.astype(np.int64), times, (len(seqs.states),))


def state_counts_by_position(seqs: Sequences, *, weighted: bool) -> Floats:
    """How many sequences are in each state at each position."""
    codes, positions, rows = _cells(seqs)
    size = len(seqs.states)
    return _tally(
        positions * size + codes, case_weights(seqs, weighted=weighted)[rows], (width(seqs), size)
    )


def shares(counts: Floats) -> Floats:
    """Each row divided by its total. An empty row stays 0."""
    totals = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def width(seqs: Sequences) -> int:
    """The steps of the longest sequence, for an estimate that has a row for each."""
    if (longest := int(np.ceil(seqs.lengths.max(initial=0)))) > _MOST_POSITIONS:
        raise ValueError(
            f"this is estimated position by position, for at most {_MOST_POSITIONS:,} steps, but a "
            f"sequence has {longest:,}; read the spells with a longer unit="
        )
    return longest


def case_weights(seqs: Sequences, *, weighted: bool) -> Floats:
    return seqs.weights if weighted else np.ones(len(seqs))


def _checked_lag(lag: int) -> int:
    if not operator.index(lag):
        raise ValueError("lag cannot be 0")
    return lag


def _cells(seqs: Sequences) -> tuple[NDArray[np.int64], ...]:
    """The code, position and row of each step."""
    width(seqs)
    codes, offsets, _ = seqs.encoded.steps()
    rows = np.repeat(np.arange(len(seqs)), np.diff(offsets))
    return codes.astype(np.int64), np.arange(len(codes)) - offsets[rows], rows


def _tally(bins: NDArray[np.int64], weights: Floats, shape: tuple[int, ...]) -> Floats:
    return np.bincount(bins, weights, np.prod(shape)).reshape(shape).astype(np.float64)
