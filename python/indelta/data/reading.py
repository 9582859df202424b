"""Sequences from a file."""

from __future__ import annotations

import os
from typing import Any

from indelta.data.sequences import Sequences


def read(
    path: str | os.PathLike[str],
    *,
    columns: str | list[str],
    id: str | None = None,
    weight: str | None = None,
    **options: Any,
) -> Sequences:
    """Reads a wide CSV file."""
    import pandas as pd

    frame = pd.read_csv(path)
    if columns == "rest":
        columns = [name for name in frame.columns if name not in (id, weight)]
    elif isinstance(columns, str):
        first, last = map(list(frame.columns).index, columns.split(":"))
        columns = list(frame.columns[first : last + 1])
    ids, weights = (None if name is None else frame[name] for name in (id, weight))
    return Sequences(frame[columns], ids=ids, weights=weights, **options)
