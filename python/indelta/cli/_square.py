"""The square distance matrix as CSV, labelled by id."""

from __future__ import annotations

import csv
import io
import os
import sys
from collections.abc import Hashable
from contextlib import ExitStack

import numpy as np
from numpy.typing import DTypeLike

from indelta import _native
from indelta._files import whole_file
from indelta.data import Sequences
from indelta.data.writing import as_text
from indelta.measures import Measure
from indelta.pairwise import cdist

_CELLS_AT_ONCE = 2**20


def write_square(
    seqs: Sequences,
    measure: Measure,
    path: str | os.PathLike[str] | None,
    *,
    dtype: DTypeLike,
    workers: int | None,
    progress: bool | None,
) -> None:
    """Writes to `path` or standard output, and only once every distance is known."""
    with ExitStack() as stack:
        stream = sys.stdout
        if path is not None:
            scratch = stack.enter_context(whole_file(path))
            stream = stack.enter_context(scratch.open("w", encoding="utf-8", newline=""))
        matrix = cdist(seqs, seqs, measure, dtype=dtype, workers=workers, progress=progress)
        labels = [_field(label) for label in seqs.ids.tolist()]
        stream.write(",".join(["id", *labels]) + "\n")
        step = max(1, _CELLS_AT_ONCE // max(1, len(seqs)))
        for start in range(0, len(seqs), step):
            strip = matrix[start : start + step]
            rows = _native.pairwise.csv_rows(
                strip if strip.dtype.kind == "f" else strip.astype(np.float64)
            )
            lines = zip(labels[start : start + step], rows, strict=True)
            stream.writelines(f"{label}{row}\n" for label, row in lines)


def _field(label: Hashable) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([as_text(label)])
    return line.getvalue().removesuffix("\r\n")
