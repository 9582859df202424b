"""Costs estimated from the sequences themselves."""

from __future__ import annotations

import numpy as np

from indelta.costs.model import Costs
from indelta.costs.tables import Floats, Indels
from indelta.data.sequences import Sequences, SequencesLike, as_sequences


def transition_counts(seqs: Sequences, *, weighted: bool) -> Floats:
    """How often each state is followed by each, counted on spells so that none is expanded."""
    codes, offsets, durations = seqs.encoded.spells()
    assert durations is not None
    if not seqs.encoded.is_discrete():
        raise ValueError("transition rates need whole steps; read the spells with a unit=")
    states, spells = len(seqs.states), np.diff(offsets)
    weights = np.repeat(seqs.weights if weighted else np.ones(len(seqs)), spells)
    stays = np.bincount(codes, weights * (durations - 1), states)
    weights[offsets[1:][spells > 0] - 1] = 0  # a last spell leads nowhere
    moves = np.bincount(codes[:-1].astype(np.int64) * states + codes[1:], weights[:-1], states**2)
    return np.asarray(moves.reshape(states, states) + np.diag(stays), dtype=np.float64)


def transition_rates(
    seqs: SequencesLike, *, base: float, weighted: bool, indel: Indels | None
) -> Costs:
    seqs = as_sequences(seqs)
    counts = transition_counts(seqs, weighted=weighted)
    totals = counts.sum(axis=1, keepdims=True)
    rates = np.divide(counts, totals, out=np.zeros_like(counts), where=totals > 0)
    matrix = base - (rates + rates.T)
    np.fill_diagonal(matrix, 0)
    return Costs(matrix, seqs.states, indel=indel, missing=base if None in seqs.states else None)
