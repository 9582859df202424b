"""Groups that a user supplies, matched to the cases and numbered."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from indelta.data.cases import describe_case
from indelta.data.labels import default_order, plain
from indelta.typology.points import Rows
from indelta.typology.results import Clustering, Clusterings

if TYPE_CHECKING:
    import pandas as pd

Groups: TypeAlias = "Clustering | Iterable[Hashable] | Mapping[Any, Hashable]"


class Grouping(NamedTuple):
    labels: Rows
    names: tuple[Hashable, ...]


def grouping(groups: Groups, ids: NDArray[Any], kind: str = "group") -> Grouping:
    """The number of each case's group. Groups that carry ids are matched by id, others by row."""
    import pandas as pd

    column = _by_case(groups, ids)
    if (absent := column.isna().to_numpy()).any():
        raise ValueError(f"{describe_case(ids, int(absent.argmax()))} has no {kind}")
    codes, found = pd.factorize(column)
    names = [plain(name) for name in found]
    ordered = isinstance(column.dtype, pd.CategoricalDtype)
    order = [plain(name) for name in found.sort_values()] if ordered else _rising(names)
    numbers = {name: number for number, name in enumerate(order)}
    return Grouping(np.array([numbers[name] for name in names], np.intp)[codes], tuple(order))


def _rising(names: list[Any]) -> list[Hashable]:
    try:
        return sorted(names)
    except TypeError:  # such as numbers among text
        return default_order(names)


def _by_case(groups: Any, ids: NDArray[Any]) -> pd.Series[Any]:
    import pandas as pd

    if isinstance(groups, Clusterings):
        raise TypeError("these are the groups of several k; pick one with [k] or .best()")
    if isinstance(groups, Clustering):
        groups = column_of(groups, "cluster")
    if isinstance(groups, str | pd.DataFrame) or not isinstance(groups, Iterable):
        raise TypeError(f"groups must hold one value for each case, not {type(groups).__name__}")
    if isinstance(groups, Mapping):
        return _aligned(pd.Series(dict(groups)).rename_axis("id"), ids)
    if isinstance(groups, pd.Series):
        return _aligned(groups, ids)
    return _one_each(pd.Series(groups if hasattr(groups, "dtype") else list(groups)), ids)


def _one_each(column: pd.Series[Any], ids: NDArray[Any]) -> pd.Series[Any]:
    if len(column) != len(ids):
        raise ValueError(f"there are {len(column):,} values for {len(ids):,} cases")
    return column


def _aligned(column: pd.Series[Any], ids: NDArray[Any]) -> pd.Series[Any]:
    import pandas as pd

    index, rows = column.index, np.arange(len(ids))
    if index.name is not None and np.array_equal(index, ids):  # even if a resample repeats them
        return column
    by_id = index.get_indexer(pd.Index(ids)) if index.is_unique else np.full(len(ids), -1)
    has_ids = index.name is not None or not np.array_equal(index, np.arange(len(index)))
    # Sequences that were given no ids go by their row numbers.
    fits_by_row = len(column) == len(ids) and (not has_ids or np.array_equal(ids, rows))
    if (by_id >= 0).all() and (has_ids or fits_by_row):
        if fits_by_row and index.name is None and not np.array_equal(by_id, rows):
            raise ValueError(
                "this Series matches the cases both by id and by row, in different orders; "
                'give series.rename_axis("id") or series.to_numpy()'
            )
        return column.iloc[by_id]
    if fits_by_row or not has_ids:
        return _one_each(column, ids)
    raise ValueError(
        f"the index must hold each id once, and fails for {describe_case(ids, int(by_id.argmin()))}"
        "; to match by row, give a list or an array"
    )


def column_of(result: Clustering, name: str) -> pd.Series[Any] | NDArray[Any]:
    """A column of the membership table: by id, unless it is of a matrix that came without ids."""
    column, cases = result.to_frame()[name], result.cases
    by_row = cases.sequences is None and np.array_equal(cases.ids, np.arange(len(column)))
    return column.to_numpy() if by_row else column
