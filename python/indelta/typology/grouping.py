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
    order = [plain(name) for name in found.sort_values()] if ordered else default_order(names)
    numbers = {name: number for number, name in enumerate(order)}
    return Grouping(np.array([numbers[name] for name in names], np.intp)[codes], tuple(order))


def _by_case(groups: Any, ids: NDArray[Any]) -> pd.Series[Any]:
    import pandas as pd

    if isinstance(groups, Clusterings):
        raise TypeError("these are the groups of several k; pick one with [k] or .best()")
    if isinstance(groups, Clustering):
        groups = groups.to_frame()["cluster"]
    elif isinstance(groups, Mapping):
        groups = pd.Series(dict(groups)).rename_axis("id")
    elif isinstance(groups, str | pd.DataFrame) or not isinstance(groups, Iterable):
        raise TypeError(f"groups must hold one value for each case, not {type(groups).__name__}")
    elif not isinstance(groups, pd.Series):
        groups = pd.Series(groups if hasattr(groups, "dtype") else list(groups))

    if groups.index.name is not None or not groups.index.equals(pd.RangeIndex(len(groups))):
        rows = groups.index.get_indexer(ids) if groups.index.is_unique else np.array([-1])
        if (rows >= 0).all():
            return groups.iloc[rows]  # type: ignore[no-any-return]
        if not np.array_equal(ids, np.arange(len(groups))):
            case = describe_case(ids, int(rows.argmin()))
            raise ValueError(
                f"the index of the groups must hold each id once, and fails for {case}; "
                "to match by row, give a list or an array"
            )
    if len(groups) != len(ids):
        raise ValueError(f"there are {len(groups):,} values for {len(ids):,} cases")
    return groups  # type: ignore[no-any-return]
