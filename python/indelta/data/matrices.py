"""Square tables of numbers, such as substitution costs."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from indelta.data.labels import canonical


def read_matrix(
    path: str | os.PathLike[str], *, states: Iterable[Hashable] | None = None
) -> tuple[tuple[Hashable, ...], NDArray[np.float64]]:
    """The labels and the entries of a square table."""
    import pandas as pd

    frame = pd.read_csv(path, index_col=0).rename(index=canonical, columns=canonical)
    labels = list(frame.index if states is None else map(canonical, states))
    return tuple(labels), frame.loc[labels, labels].to_numpy(np.float64)
