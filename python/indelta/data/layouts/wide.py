"""Layouts with one row for each case: a column for each step, or one column of text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from indelta._native import encode
from indelta.data import notations
from indelta.data.cells import Cells
from indelta.data.encoded import Encoded
from indelta.data.labels import listed, plain
from indelta.data.layouts import values
from indelta.data.layouts.layout import Layout, Parsed, States
from indelta.data.layouts.selection import Header
from indelta.data.tables.table import Column, Table, objects

# Fewer rows than this may well have a step whose states occur at no other step.
_ENOUGH_ROWS = 20
_ROWS_SAMPLED = 2000


@dataclass(frozen=True, kw_only=True)
class _RowPerCase(Layout):
    duplicates: str = "error"

    def _with_cases(self, cells: Cells, table: Table, columns: dict[str, list[Column]]) -> Parsed:
        if self.duplicates not in ("error", "first", "last"):
            raise ValueError(f'duplicates is "error", "first" or "last", not {self.duplicates!r}')
        ids: Any = table.index
        weights = None if table.weights is None else np.array(table.weights)
        if "weight" in columns:
            (column,) = columns["weight"]
            weights = column.spread(values.numbers(column, self.decimal))
        if "id" in columns:
            column = values.ids(columns["id"][0])
            ids = column.spread(column.values)
        if ids is None or self.duplicates == "error":
            return Parsed(cells, ids, weights)
        ids, cases = values.cases(Column.of("id", list(ids)))
        rows = np.arange(len(cases))[:: 1 if self.duplicates == "first" else -1]
        kept = rows[np.unique(cases[rows], return_index=True)[1]]
        cells = cells._replace(encoded=cells.encoded.take(kept), final=False)
        return Parsed(cells, ids, None if weights is None else weights[kept])


@dataclass(frozen=True, kw_only=True)
class Wide(_RowPerCase):
    title = "wide data"
    columns: str | Iterable[Hashable] = "rest"

    def __post_init__(self) -> None:
        if not isinstance(self.columns, str):
            object.__setattr__(self, "columns", list(self.columns))

    def holds(self, names: Sequence[Hashable]) -> bool:
        return (self.columns != "rest" or bool(self.named())) and super().holds(names)

    def _groups(self, header: Header) -> dict[str, list[int]]:
        groups = super()._groups(header)
        taken = {position for group in groups.values() for position in group}
        return {**groups, "columns": header.positions(self.columns, taken)}

    def parse(self, table: Table) -> Parsed:
        names = [plain(table.names[at]) for at in self._groups(Header(table.names))["columns"]]
        if not table.names:
            rows = 0 if table.index is None else len(table.index)
            return Parsed(Cells(Encoded.from_grid(np.zeros((rows, 0), np.uint8)), ()), table.index)
        if not names:
            raise ValueError(f"no column is left for states among {listed(table.names)}")
        columns = self._load(table)
        states = self._states(table, columns["columns"])
        if "" in names:
            names, states = _without_margins(names, states)
        if self.columns == "rest" and self.declared is None:
            _check_all_are_states(names, states, table, named=bool(self.named()))
        cells = Cells(Encoded.from_grid(states.codes), states.labels, states.order, tuple(names))
        parsed = self._with_cases(cells, table, columns)
        if table.typed_in and "id" in columns:
            _check_last_row(parsed.ids, states)
        return parsed


@dataclass(frozen=True, kw_only=True)
class Text(_RowPerCase):
    title = "a text column"
    text: Hashable
    notation: str | None = None
    separator: str = "-"

    def named(self) -> dict[str, Hashable]:
        return self._given("id", "weight", "text")

    def options(self) -> dict[str, Any]:
        return {**super().options(), "states": self.states}

    def parse(self, table: Table) -> Parsed:
        columns = self._load(table)
        codes, distinct = columns["text"][0].numbered()
        texts = ["" if (text := plain(value)) is None else str(text).strip() for value in distinct]
        cells = self._spelled(texts, self.notation or notations.unambiguous(texts), table)
        cells = cells._replace(encoded=cells.encoded.take(codes), final=False)
        return self._with_cases(cells, table, columns)

    def parse_lines(self, content: str, sample: str) -> Cells:
        """A sequence for each line that is not blank. `sample` is the start of `content`."""
        notation = self.notation or notations.unambiguous(sample.splitlines())
        if notation == "characters":
            encoded, alphabet = encode.lines(self._fold(content))
            return Cells(Encoded(*encoded), tuple(alphabet), final=True)
        lines = [line for line in content.split("\n") if line.strip()]
        return self._spelled(lines, notation, Table([], lambda _: []))

    def _spelled(self, texts: list[str], notation: str, table: Table) -> Cells:
        if notation == "characters":
            return notations.parse(list(map(self._fold, texts)), notation)
        cells = notations.parse(texts, notation, self.separator, self.declared or ())
        states = self._states(
            table, [Column(self.text, objects(cells.labels), cells.encoded.codes)]
        )
        return Cells(cells.encoded._replace(codes=states.codes.ravel()), states.labels)


def _without_margins(names: list[Hashable], states: States) -> tuple[list[Hashable], States]:
    """Leaves out columns that have neither a name nor any content."""
    filled = np.array([label is not None for label in states.labels], bool)
    kept = [at for at, name in enumerate(names) if name != "" or filled[states.codes[:, at]].any()]
    return [names[at] for at in kept], states._replace(codes=states.codes.take(kept, axis=1))


def _check_all_are_states(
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


def _check_last_row(ids: Any, states: States) -> None:
    """Refuses a total or a note below the table, which would otherwise be one more case."""
    if len(ids) < 2 or not isinstance(ids[-1], str):
        return
    if ids[-1].casefold() in ("total", "sum") or not any(isinstance(id, str) for id in ids[:-1]):
        above = encode.used(states.codes[:-1].ravel(), len(states.labels))
        labels = [states.labels[code] for code in states.codes[-1] if above[code]]
        if not any(isinstance(label, str) for label in labels) and (
            ids[-1].casefold() in ("total", "sum") or not any(labels)
        ):
            raise ValueError(f"the last row, {ids[-1]!r}, looks like a total or a note; delete it")
