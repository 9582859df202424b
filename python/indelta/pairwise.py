"""Distances between all pairs, shaped as SciPy shapes them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from indelta import _native
from indelta._memory import allocate
from indelta._run import running
from indelta.data.sequences import Sequences, SequencesLike, as_sequences
from indelta.measures.base import Measure, require_measure


def pdist(
    seqs: SequencesLike,
    measure: Measure,
    *,
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> NDArray[Any]:
    """The distance of each pair of `seqs`, as SciPy's condensed vector.

    Args:
        seqs: The sequences.
        measure: A symmetric measure. For any other, use `cdist(seqs, seqs, measure)`.
        dtype: "float64" by default, "float32", or an integer type that every distance fits exactly.
        out: An array of the result's shape to write into.
        workers: The number of threads; all cores by default.
        progress: Whether to show a bar. By default, long work does in a terminal or notebook.
    """
    seqs = as_sequences(seqs)
    shape = (len(seqs) * (len(seqs) - 1) // 2,)
    return _fill((seqs,), measure, _output(shape, dtype, out), workers, progress)


def cdist(
    a: SequencesLike,
    b: SequencesLike,
    measure: Measure,
    *,
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> NDArray[Any]:
    """The distance from each of `a` (the rows) to each of `b`. The options are those of `pdist`."""
    rows = as_sequences(a)
    columns = rows if b is a else as_sequences(b)
    out = _output((len(rows), len(columns)), dtype, out)
    return _fill((rows, columns), measure, out, workers, progress)


def distance_type(dtype: DTypeLike | None) -> np.dtype[Any]:
    """`dtype`, if distances can be stored in it."""
    with suppress(TypeError):
        kind = np.dtype(dtype)
        if kind.isnative and (kind.kind in "iu" or kind in (np.float32, np.float64)):
            return kind
    raise ValueError(f"dtype must be float64, float32 or an integer type, not {dtype}")


@contextmanager
def naming_pairs(rows: Sequences, columns: Sequences) -> Iterator[None]:
    """Rewords a native error about two row numbers in terms of the cases."""
    try:
        yield
    except _native.PairError as error:
        row, column, reason = error.args
        pair = f"{rows.describe_case(row)} and {columns.describe_case(column)}"
        raise ValueError(f"{pair}: {reason}") from None


def _fill(
    sides: tuple[Sequences, ...],
    measure: Measure,
    out: NDArray[Any],
    workers: int | None,
    progress: bool | None,
) -> NDArray[Any]:
    rows, *columns = require_measure(measure).alphabet.corpora(*sides)
    with running(workers, progress, "distances") as run, naming_pairs(sides[0], sides[-1]):
        cells = np.asarray(out).reshape(-1)
        _native.pairwise.fill(measure.engine, rows, next(iter(columns), None), cells, run)
    return out


def _output(shape: tuple[int, ...], dtype: DTypeLike | None, out: Any) -> NDArray[Any]:
    if out is not None and not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    kind = distance_type(dtype if dtype is not None or out is None else out.dtype)
    if out is None:
        advice = "use a narrower dtype, only the distinct sequences (seqs.unique()), or out="
        return allocate(shape, kind, advice)
    if out.shape != shape or out.dtype != kind:
        raise ValueError(
            f"out must hold {kind} in the shape {shape}, not {out.dtype} in {out.shape}"
        )
    if not (out.flags.c_contiguous and out.flags.writeable and out.flags.aligned):
        raise ValueError("out must be writeable, aligned and C-contiguous")
    return out
