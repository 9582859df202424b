"""A whole cost model as one labelled table.

Beside the states, the row and column `GAP` hold the insertions and deletions, with the cost of
opening a gap where they cross, and `OTHER` holds the unlisted states of an open model.
"""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from indelta.costs import tables
from indelta.costs.model import Costs
from indelta.data.matrices import read_matrix
from indelta.data.writing import write_table

GAP, OTHER = "(gap)", "(other)"

# A table cannot tell these states from the missing one, or from no label at all.
_LABELS: dict[Hashable, Hashable] = {None: "*", "*": "(star)", " ": "(space)"}
_STATES = {label: state for state, label in _LABELS.items() if state is not None}


def read(
    path: str | os.PathLike[str],
    states: Iterable[Hashable] | None,
    gaps: dict[str, Any],
    missing: float | None,
    format_options: dict[str, Any],
) -> Costs:
    """`gaps` are the keywords of `with_indel`, and win over what the file says."""
    wanted = None if states is None else [s if s is None else _LABELS.get(s, s) for s in states]
    labels, table = read_matrix(path, states=wanted, **format_options)
    if wanted is not None:
        with suppress(ValueError):  # the file has no gap costs
            labels, table = read_matrix(path, states=[*wanted, GAP], **format_options)
    listed = [at for at, label in enumerate(labels) if label not in (GAP, OTHER)]
    named = [_STATES.get(labels[at], labels[at]) for at in listed]
    matrix = table[np.ix_(listed, listed)]
    if GAP not in labels and OTHER not in labels:
        given = {name: cost for name, cost in gaps.items() if cost is not None}
        return Costs(matrix, named, missing=missing, **given)
    if GAP not in labels:
        raise ValueError(f"{path}: a table with the label {OTHER} needs the label {GAP} too")
    tables.check_entries(labels, table)
    gap = labels.index(GAP)
    classes = [*listed, labels.index(OTHER) if OTHER in labels else 0]
    parts = Costs(matrix, named, gap_open=table[gap, gap]).by_class._replace(
        substitution=table[np.ix_(classes, classes)],
        deletion=table[classes, gap],
        insertion=table[gap, classes],
        is_open=OTHER in labels,
    )
    costs = Costs.from_classes(parts)
    return (costs if missing is None else costs.with_missing(missing)).with_indel(**gaps)


def write(costs: Costs, path: str | os.PathLike[str]) -> None:
    import pandas as pd

    states, substitution, deletion, insertion, gap_open, is_open = costs.by_class
    table = np.block([[substitution, deletion[:, None]], [insertion, gap_open]])
    labels = [*(_LABELS.get(state, state) for state in states), OTHER, GAP]
    index = pd.Index(labels, dtype=object, tupleize_cols=False)
    frame = pd.DataFrame(table, index=index.rename("state"), columns=index)
    write_table(frame if is_open else frame.drop(index=OTHER, columns=OTHER), path, index=True)
