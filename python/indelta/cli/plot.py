"""`indelta plot`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from cyclopts import Parameter

import indelta
from indelta.cli._figures import check_dpi, figure_format, save_figure
from indelta.cli._input import Input
from indelta.cli._measure import MeasureOptions
from indelta.cli._running import Running

if TYPE_CHECKING:
    import pandas as pd

_FILE_OPTIONS = ("id", "format", "encoding", "sep", "header", "sheet", "catalog", "value_labels")


def plot(
    file: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    kind: Literal["index", "distribution", "entropy", "medoids", "dendrogram"] = "index",
    by: str | None = None,
    groups: Path | None = None,
    sort: Literal["start", "end", "none"] = "start",
    colors: str | None = None,
    dpi: int = 200,
    reading: Input = Input(),
    measure: MeasureOptions = MeasureOptions(),
    running: Running = Running(),
) -> None:
    """Draw the sequences of a file, all together or by group.

    Args:
        file: The sequences.
        output: The figure: png, pdf, svg, eps, jpg or tiff.
        kind: Medoids and the dendrogram (Ward's) also take the options of a measure.
        by: The column that holds each case's group; of several rows, the first counts.
        groups: Another table to take that column from, matched by its column id. With the table
            of `indelta cluster`, --by is cluster by default.
        sort: The order of an index plot: by the states from the start or the end, or by row.
        colors: The colours of some states, such as school=gold,employment=#0072b2.
        dpi: The resolution.
    """
    figure_format(output)
    check_dpi(dpi)
    if kind not in ("medoids", "dendrogram") and measure != MeasureOptions():
        raise ValueError(f"--kind {kind} uses no measure and no costs")
    if kind == "dendrogram" and (by or groups):
        raise ValueError("--kind dendrogram takes no groups; indelta cluster draws it with a cut")
    if kind in ("entropy", "dendrogram") and colors:
        raise ValueError(f"--kind {kind} shows no states to colour")
    if kind != "index" and sort != "start":
        raise ValueError(f"--sort orders an index plot, and not --kind {kind}")
    seqs, palette = reading.read(file), _colors(colors)
    column = None
    if groups is not None:
        column = _column(groups, by or "cluster", id="id")
        if not set(seqs.ids.tolist()) <= set(column.index) and reading.id is None:
            raise ValueError(f"the ids in {groups} are not those of the sequences; give --id")
    elif by is not None:
        options = {name: getattr(reading, name) for name in _FILE_OPTIONS}
        column = _column(file, by, duplicates="first" if reading.id else None, **options)

    if kind == "index":
        order = None if sort == "none" else sort
        figure = indelta.plot.index(seqs, column, sort=order, colors=palette)
    elif kind == "distribution":
        figure = indelta.plot.distribution(seqs, column, colors=palette)
    elif kind == "entropy":
        figure = indelta.plot.entropy(seqs, column)
    elif kind == "medoids":
        labels = np.full(len(seqs), "All") if column is None else column
        given = indelta.evaluate_groups(seqs, measure.build(seqs), labels, **running.keywords())
        figure = indelta.plot.medoids(given, colors=palette)
    else:
        tree = indelta.cluster(seqs, measure.build(seqs), 1, method="ward", **running.keywords())
        figure = indelta.plot.dendrogram(tree)
    save_figure(figure, output, dpi)


def _column(path: Path, name: str, **options: Any) -> pd.Series[Any]:
    """One column of any table that can be read, by id: as sequences of one step."""
    table = indelta.read(path, columns=[name], letter_case="keep", right="state", **options)
    return table.to_frame().iloc[:, 0].rename(name)


def _colors(text: str | None) -> dict[str, str]:
    pairs = [pair.rpartition("=") for pair in text.split(",")] if text else []
    if not all(state for state, _, _ in pairs):
        raise ValueError(f"--colors must be like school=gold,employment=#0072b2, not {text!r}")
    return {state: color for state, _, color in pairs}
