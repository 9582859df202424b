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
from indelta.pairwise import distance_type, in_strips


def write_square(
    seqs: Sequences,
    measure: Measure,
    path: str | os.PathLike[str] | None,
    *,
    dtype: DTypeLike,
    workers: int | None,
    progress: bool | None,
) -> None:
    """Writes to `path`, or to standard output, a strip of rows at a time."""
    labels = [_field(label) for label in seqs.ids.tolist()]
    header = ",".join(["id", *labels]) + "\n"
    with ExitStack() as stack:
        stream = sys.stdout
        if path is not None:
            scratch = stack.enter_context(whole_file(path))
            stream = stack.enter_context(scratch.open("w", encoding="utf-8", newline=""))
        for rows, strip in in_strips(
            (seqs, seqs), measure, distance_type(dtype), workers, progress
        ):
            # Not before the first strip, where bad input shows, so that it prints nothing.
            stream.write(header if rows.start == 0 else "")
            for label, row in zip(labels[rows], strip, strict=True):
                numbers = row if row.dtype.kind == "f" else row.astype(np.float64)
                stream.write(f"{label}{_native.pairwise.csv_row(numbers)}\n")


def _field(label: Hashable) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([as_text(label)])
    return line.getvalue().removesuffix("\r\n")
