"""What would pass for data but is none: covariates, notes, totals and second headers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from indelta._native import encode
from indelta.data.cells import Cells
from indelta.data.labels import canonical, listed
from indelta.data.tables.table import Column, Table

if TYPE_CHECKING:
    from indelta.data.layouts.layout import States

# Fewer rows than this may well have a step whose states occur at no other step.
_ENOUGH_ROWS = 20
_ROWS_SAMPLED = 2000
_TOTALS = frozenset({"total", "totals", "grand total", "sum"})


def check_all_are_states(
    names: Sequence[Hashable], states: States, table: Table, named: bool
) -> None:
    """Refuses columns that look like ids or covariates, and a header that looks like a case."""
    if table.typed_in and not named and set(map(str, names)) <= set(map(str, states.labels)):
        raise ValueError(
            f"the first row, {listed(names)}, holds states; if it is a case, pass header=False"
        )
    sample = states.codes[:: max(len(states.codes) // _ROWS_SAMPLED, 1)]
    seen = [
        {states.labels[code] for code in np.unique(column).tolist()} - {None} for column in sample.T
    ]
    # Steps are mostly named alike: "t1" and "t12", or "Jul.93" and "Aug.93".
    shapes = [re.sub(r"^[^\W\d]{3}(?=\W)|\d+", "#", str(name)) for name in names]
    shape, alike = Counter(shapes).most_common(1)[0]
    if len(names) == 1 and named:
        return
    if alike > 1:
        usual = set().union(*(own for own, its in zip(seen, shapes, strict=True) if its == shape))
        odd = [its != shape and bool(own - usual) for own, its in zip(seen, shapes, strict=True)]
    else:
        counts = Counter(state for own in seen for state in own)
        texts = sum(any(isinstance(state, str) for state in own) for own in seen)
        odd = [
            str(name).casefold() in ("", "id")
            or (texts > len(seen) / 2 and bool(own) and not any(isinstance(s, str) for s in own))
            or (
                len(sample) >= _ENOUGH_ROWS
                and len(seen) > 2
                and sum(counts[state] == 1 for state in own) > max(len(own) / 2, 1)
            )
            for name, own in zip(names, seen, strict=True)
        ]
    if any(odd):
        suspects = [name for name, is_odd in zip(names, odd, strict=True) if is_odd]
        steps = [name for name, is_odd in zip(names, odd, strict=True) if not is_odd] or names
        raise ValueError(
            f"{listed(suspects)} would be read as states, but look like ids or covariates; name "
            f'the state columns, as in columns="{steps[0]}:{steps[-1]}", or give id= and weight='
            + ("" if table.in_file else " (these are keywords of Sequences.from_wide)")
        )


def check_not_words(cells: Cells) -> None:
    """Refuses a frame whose one column could hold a step, or a whole string, of each case."""
    match cells.columns:
        case [name] if any(isinstance(label, str) and len(label) > 1 for label in cells.labels):
            raise ValueError(
                f"the frame has only the column {name!r}; give frame[{name!r}] to compare its "
                "strings by character, or Sequences.from_wide(frame) for sequences of one step"
            )


def check_marks(states: States) -> None:
    """Refuses TraMineR's marks for empty cells, unless punctuation is what the states are."""
    marks = [label for label in states.labels if label in ("*", "%")]
    others = (str(label) for label in states.labels if label is not None and label not in marks)
    if marks and all(any(map(str.isalnum, label)) for label in others):
        raise ValueError(
            f"TraMineR writes {listed(marks)} for an empty cell; read that so with "
            f"na_values={marks!r}, or as a state by listing it in states="
        )


def check_ids(ids: Column) -> None:
    """Refuses a header that recurs, as in files joined end to end, and a row of totals."""
    if ids.values.dtype != object:
        return
    values = ids.values.tolist()
    if ids.name in values and ids.name != "":
        raise ValueError(f"{ids.describe(values.index(ids.name))} repeats the header; delete it")
    if len(values) > 1 and str(values[-1]).strip(" :").casefold() in _TOTALS:
        raise ValueError(f"{ids.describe(len(values) - 1)} looks like a total; delete that row")


def check_end_rows(margin: Column, states: States) -> None:
    """Refuses labels below the header and a note below the table, each of them one more case.

    Such a row shares no state with the rest, and its cell in `margin` is unlike the others.
    """
    if margin.values.dtype != object or len(states.codes) < 2:
        return
    for row, others, kind in (
        (0, slice(1, None), "a second header"),
        (-1, slice(-1), "a total or a note"),
    ):
        own = {code for code in states.codes[row].tolist() if states.labels[code] is not None}
        if row == 0 and len(own) < states.codes.shape[1]:
            continue
        if encode.used(states.codes[others].ravel(), len(states.labels))[list(own)].any():
            continue
        cells = margin.spread(margin.values)
        if _stands_out(cells[row], cells[others][:_ROWS_SAMPLED].tolist(), empty=not own):
            place = "first" if row == 0 else "last"
            raise ValueError(f"the {place} row, {cells[row]!r}, looks like {kind}; delete it")


def _stands_out(cell: Hashable, others: list[Hashable], empty: bool) -> bool:
    """Whether it is text among numbers or, beside no states, a phrase among single words."""
    if not isinstance(text := canonical(cell), str):
        return False
    if len(others) > 1 - empty and all(re.fullmatch(r"[\d.,]+", str(own)) for own in others):
        return not text.isdigit()
    return empty and " " in text and not any(" " in str(own) for own in others)
