"""Columns read as numbers and as ids."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indelta.data.cases import id_array
from indelta.data.labels import canonical
from indelta.data.tables.table import Column, objects

MISSING_TEXTS = frozenset({"NA", "."})


class NotANumberError(ValueError):
    pass


def is_missing(value: Hashable) -> bool:
    return (label := canonical(value)) is None or label in MISSING_TEXTS


def numbers(column: Column, decimal: str | None) -> NDArray[np.float64]:
    """A number for each of the column's values; NaN for an empty one."""
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal is "." or ",", not {decimal!r}')
    values = column.values
    if values.dtype.kind in "mM":
        raise NotANumberError(f"the column {column.name!r} holds times, not numbers")
    if values.dtype.kind in "biuf" or decimal != ",":
        try:
            return values.astype(np.float64)
        except (ValueError, TypeError, OverflowError):
            pass
    mark = decimal or _decimal_mark(column)
    grouping = "," if mark == "." else "."
    grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}([{grouping}]\d{{3}})+([{mark}]\d*)?")
    results = np.empty(len(values))
    for at, value in enumerate(values.tolist()):
        try:
            if isinstance(value, str) and grouping in value and not is_missing(value):
                value = value.replace(grouping, "") if grouped.fullmatch(value.strip()) else "?"
            text = value.replace(mark, ".") if isinstance(value, str) else value
            results[at] = np.nan if is_missing(value) else float(text)
        except (ValueError, TypeError, OverflowError):
            raise NotANumberError(f"{column.describe(at)} is not a number") from None
    return results


def _decimal_mark(column: Column) -> str:
    texts = {
        at: value.strip()
        for at, value in enumerate(column.values.tolist())
        if isinstance(value, str)
        and re.fullmatch(r"\s*[-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?\s*", value)
    }
    commas = [at for at, text in texts.items() if "," in text]
    thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+", texts[at]) for at in commas)
    if commas and (thousands or any("." in text for text in texts.values())):
        raise ValueError(
            f"the comma of {column.describe(commas[0])} could mark decimals or thousands; "
            'say which with decimal="," or decimal="."'
        )
    return "," if commas else "."


def ids(column: Column) -> Column:
    """The column with canonical values, int64 where they all are integers, and none empty."""
    values = column.values
    if values.dtype.kind == "f" and np.all((values == np.floor(values)) & (abs(values) < 2**63)):
        values = values.astype(np.int64)
    elif values.dtype.kind != "i":
        labels = [
            canonical(value) for value in (values.tolist() if values.dtype.kind in "Ou" else values)
        ]
        if None in labels:
            empty = column.spread(objects(labels) == None)  # noqa: E711
            if empty.any():
                raise ValueError(
                    f"data row {empty.argmax() + 1} has no id in column {column.name!r}"
                )
        values = id_array(labels)
    return Column(column.name, values, column.codes)


def cases(column: Column) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The distinct ids in order of first appearance, and each row's place among them."""
    column = ids(column)
    codes: NDArray[Any]
    if column.values.dtype == object:
        distinct = Column.of(column.name, column.values.tolist())
        assert distinct.codes is not None
        values, codes = distinct.values, distinct.codes
    else:
        values, codes = np.unique(column.values, return_inverse=True)
    codes = column.spread(codes.astype(np.uint32))
    firsts = np.full(len(values), len(codes))
    changes = np.flatnonzero(np.diff(codes, prepend=~codes[:1]))
    np.minimum.at(firsts, codes[changes], changes)
    order = np.argsort(firsts, kind="stable")
    places = np.empty(len(values), np.uint32)
    places[order] = np.arange(len(values))
    return values[order[: np.count_nonzero(firsts < len(codes))]], places[codes]
