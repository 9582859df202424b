"""Sequences to their nearest medoids."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from indelta.data.sequences import Sequences, SequencesLike, as_sequences
from indelta.measures.base import Measure
from indelta.pairwise import cdist
from indelta.typology.points import Floats, Rows

_CELLS_AT_ONCE = 2**23


def assign(
    seqs: SequencesLike,
    medoids: SequencesLike,
    measure: Measure,
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> tuple[Rows, Floats]:
    """For each of `seqs`, the number of the nearest of `medoids`, and the distance to it.

    A tie goes to the first. No row depends on the others, so data can be assigned in parts.
    """
    seqs, medoids = as_sequences(seqs), as_sequences(medoids)
    if not len(medoids):
        raise ValueError("there are no medoids to assign the sequences to")
    labels, distances = np.empty(len(seqs), np.intp), np.empty(len(seqs))
    for rows, strip in strips(seqs, medoids, measure, workers, progress):
        labels[rows] = strip.argmin(axis=1)
        distances[rows] = strip[np.arange(len(strip)), labels[rows]]
    return labels, distances


def strips(
    seqs: Sequences, others: Sequences, measure: Measure, workers: int | None, progress: bool | None
) -> Iterator[tuple[slice, Floats]]:
    """`cdist(seqs, others)`, a bounded number of rows at a time."""
    step = max(1, _CELLS_AT_ONCE // max(len(others), 32))
    for start in range(0, len(seqs), step):
        rows = slice(start, start + step)
        yield rows, cdist(seqs[rows], others, measure, workers=workers, progress=progress)
