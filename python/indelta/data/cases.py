"""Ids and weights, and the words that point a user to one cell."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indelta.data.encoded import Encoded, read_only
from indelta.data.labels import listed, plain


def id_array(ids: Iterable[Hashable]) -> NDArray[Any]:
    """A new array of the ids: int64 if they are all integers, else Python objects."""
    if isinstance(ids, str):
        raise TypeError("ids must be a collection with one id for each sequence, not a string")
    if hasattr(ids, "dtype") and (array := np.array(ids)).dtype.kind == "i" and array.ndim == 1:
        return array.astype(np.int64, copy=False)
    values = list(ids)
    if not set(map(type, values)) <= {str, int}:
        values = [plain(value) for value in values]
    if set(map(type, values)) <= {int} and max(map(abs, values), default=0) < 2**63:  # type: ignore[arg-type]
        return np.array(values, dtype=np.int64)
    return np.fromiter(values, dtype=object, count=len(values))


def checked_ids(ids: Iterable[Hashable], count: int) -> NDArray[Any]:
    array = id_array(ids)
    if len(array) != count:
        raise ValueError(f"there are {len(array):,} ids for {count:,} sequences")
    if array.dtype == object:
        distinct = set(array.tolist())
        if None in distinct:
            raise ValueError(f"row {array.tolist().index(None)} has no id")
        unique = len(distinct) == count
    else:
        unique = bool(np.all(array[1:] > array[:-1]) or np.all(np.diff(np.sort(array))))
    if not unique:
        from collections import Counter

        repeated = [id for id, times in Counter(array.tolist()).items() if times > 1]
        raise ValueError(
            f"duplicate ids: {listed(repeated)}; make them distinct or, in a table with one row "
            'for each case, keep one with duplicates="first" or "last"'
        )
    return read_only(array)


def in_order_of(ids: Iterable[Hashable], values: Any) -> Any:
    """A Series or mapping in the order of `ids`, if those are its keys; else as it stands."""
    keyed, ids = dict(values.items()), list(ids)
    matches = len(keyed) == len(ids) and keyed.keys() == set(ids)
    return [keyed[id] for id in ids] if matches else values


def by_id(ids: NDArray[Any] | None, values: Any) -> Any:
    """The same, unless the keys are a Series' row numbers, which ids resemble only by chance."""
    if ids is None or not hasattr(values, "items"):
        return values
    index = getattr(values, "index", None)
    if index is not None and index.name is None and set(index) == set(range(len(index))):
        return values
    return in_order_of(ids.tolist(), values)


def checked_weights(weights: Any, ids: NDArray[Any] | None, count: int) -> NDArray[np.float64]:
    try:
        array = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"weights must be numbers: {error}") from None
    if array.shape != (count,):
        raise ValueError(f"weights has shape {array.shape}, but there are {count:,} sequences")
    if not (sound := np.isfinite(array) & (array >= 0)).all():
        row = int(sound.argmin())
        raise ValueError(
            f"the weight of {describe_case(ids, row)} is {array[row]}; "
            "weights must be finite and not negative"
        )
    return read_only(array)


def describe_case(ids: NDArray[Any] | None, row: int) -> str:
    return f"case {row if ids is None else ids.item(row)!r}"


def describe_cell(
    encoded: Encoded,
    ids: NDArray[Any] | None,
    columns: Sequence[Hashable] | None,
    row: int,
    position: int,
) -> str:
    """`position` counts the row's codes, which are spells if the data is held as spells."""
    case = describe_case(ids, row)
    step: float = position
    if encoded.durations is not None:
        step = float(encoded.durations[encoded.offsets[row] :][:position].sum())
    if columns is not None and step % 1 == 0 and step < len(columns):
        return f"{case}, column {columns[int(step)]!r}"
    return f"{case}, position {step:.15g}"
