"""Checks on the numbers that callers pass."""

from __future__ import annotations

import numbers
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]

_LARGEST_COUNT = 2**48
# No product of a rate, a time and a mean length can overflow.
_HUGE = 1e100


def number(name: str, value: float, *, below: float = _HUGE, positive: bool = False) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    with np.errstate(over="ignore"):  # a narrow NumPy float takes `below` for infinity
        inside = 0 <= value < below
    if not inside or (positive and value == 0):
        lower = "above 0" if positive else "at least 0"
        raise ValueError(f"{name} must be {lower} and below {below:g}, not {value}")
    return float(value)


def count(name: str, value: int, *, least: int = 0, most: int = _LARGEST_COUNT) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not least <= value <= most:
        bound = f"at least {least}" if value < least else f"at most {most}"
        raise ValueError(f"{name} must be {bound}, not {value}")
    return int(value)


def amounts(name: str, values: ArrayLike) -> Floats:
    """An array of finite numbers, none below 0."""
    if np.asarray(values).dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a number or numbers, not {values!r}")
    array = np.array(values, dtype=np.float64)
    wrong = ~((array >= 0) & (array < _HUGE))
    if wrong.any():
        raise ValueError(f"{name} must be at least 0 and below {_HUGE:g}, not {array[wrong][0]}")
    return array


def gap_list(
    deleted: ArrayLike, inserted: ArrayLike, t: ArrayLike
) -> tuple[NDArray[np.uintp], NDArray[np.uintp], Floats]:
    """The sizes and times of some gaps, broadcast together."""
    d, n, times = np.broadcast_arrays(
        amounts("deleted", deleted), amounts("inserted", inserted), amounts("t", t)
    )
    if np.any(d % 1) or np.any(n % 1) or np.any(d + n > _LARGEST_COUNT):
        raise ValueError("deleted and inserted must be whole numbers of residues")
    return d.astype(np.uintp), n.astype(np.uintp), times
