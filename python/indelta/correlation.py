"""The correlation of two distance matrices."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

_AT_ONCE = 2**16


def correlate(
    d1: ArrayLike,
    d2: ArrayLike,
    *,
    method: Literal["pearson", "spearman"] = "pearson",
    diagonal: bool = False,
) -> float:
    """The correlation over the pairs of two condensed or symmetric square matrices.

    `diagonal` counts each case with itself too, as SADI's `corrsqm` does by default. Spearman's
    coefficient gives ties their mean rank. The result is NaN if either matrix is constant.
    """
    if method not in ("pearson", "spearman"):
        raise ValueError(f"method must be 'pearson' or 'spearman', not {method!r}")
    if hasattr(d1, "columns") and hasattr(d2, "columns") and list(d1.columns) != list(d2.columns):
        raise ValueError("the two matrices are labelled by different ids, or in a different order")
    (a, cases), (b, other_cases) = _pairs(d1, "d1", diagonal), _pairs(d2, "d2", diagonal)
    if cases != other_cases:
        raise ValueError(f"d1 has {cases:,} cases, but d2 has {other_cases:,}")
    if method == "spearman":
        from scipy.stats import rankdata

        a, b = rankdata(a), rankdata(b)
    return _pearson(a, b)


def _pairs(distances: ArrayLike, name: str, diagonal: bool) -> tuple[NDArray[Any], int]:
    """The values that count, and the number of cases."""
    values = np.asarray(distances)
    if (
        values.dtype.kind not in "iuf"
        or not np.isfinite([values.min(initial=0), values.max(initial=0)]).all()
    ):
        raise ValueError(f"{name} must hold finite numbers")
    if values.ndim == 1:
        cases = (1 + math.isqrt(1 + 8 * len(values))) // 2
        if cases * (cases - 1) // 2 != len(values):
            raise ValueError(f"{name} has {len(values):,} values, which no condensed matrix has")
        selves = np.zeros(cases, values.dtype)
    elif values.ndim == 2 and values.shape[0] == values.shape[1]:
        if not np.allclose(values, values.T, rtol=1e-6, atol=0):
            raise ValueError(f"{name} is not symmetric")
        cases, selves = len(values), values.diagonal()
        values = values[~np.tri(cases, dtype=bool)]
    else:
        raise ValueError(f"{name} must be condensed or square, but has the shape {values.shape}")
    return (np.concatenate((values, selves)) if diagonal else values), cases


def _pearson(a: NDArray[Any], b: NDArray[Any]) -> float:
    """In pieces, so that a narrow or memory-mapped matrix is never copied whole."""
    if not len(a) or a.min() == a.max() or b.min() == b.max():
        return math.nan
    means = np.array([[a.mean(dtype=np.float64)], [b.mean(dtype=np.float64)]])
    # Counts of subsequences can be too large to square.
    ranges = np.array([[float(each.max()) - float(each.min())] for each in (a, b)])
    products = np.zeros((2, 2))
    for start in range(0, len(a), _AT_ONCE):
        centred = np.stack((a[start : start + _AT_ONCE], b[start : start + _AT_ONCE])) - means
        centred /= ranges
        products += centred @ centred.T
    return float(np.clip(products[0, 1] / np.sqrt(products.diagonal()).prod(), -1, 1))
