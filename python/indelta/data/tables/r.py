"""R's .rds and .RData files: data frames, matrices and TraMineR's sequence objects."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from indelta.data.labels import listed
from indelta.data.tables.frames import frame_table
from indelta.data.tables.table import Column, HeaderTest, Table, decoding, optional


def r_table(path: Path, sheet: str | None, holds: HeaderTest | None) -> Table:
    frame = r_frame(path, sheet, holds)
    table = frame_table(frame)
    labels = frame.attrs.get("labels", {})

    def fetch(positions: list[int]) -> list[Column]:
        (columns,) = table.load([positions])
        return [replace(column, value_labels=labels.get(column.name, {})) for column in columns]

    weights = frame.attrs.get("weights")
    return Table.by_column(table.names, fetch, index=table.index, weights=weights)


def r_frame(path: Path, sheet: str | None, holds: HeaderTest | None) -> pd.DataFrame:
    """The object named `sheet`, or the only table that could be meant."""
    rdata = optional("rdata", "r")
    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "factor": _factor,
        "ordered": _factor,
        "stslist": _sequence_object,
        "Date": lambda days, _: _dates(days, "D"),
        "POSIXct": _date_times,
        "haven_labelled": _Labelled,
    }
    with decoding("an R file"), warnings.catch_warnings(action="ignore"):
        # It warns of each class that it reads as the parent class, such as a tibble.
        parsed = rdata.parser.parse_data(path.read_bytes())
        content = rdata.conversion.convert(parsed, constructors, default_encoding="utf-8")
    found = content if isinstance(content, dict) else {path.stem: content}
    frames = {str(name): frame for name in found if (frame := _as_frame(found[name])) is not None}
    if not frames:
        raise ValueError("it holds no data frame or matrix")
    fitting = [name for name in frames if holds and holds(list(frames[name]))]
    candidates = (fitting or list(frames)) if sheet is None else [sheet]
    if len(candidates) > 1 or candidates[0] not in frames:
        raise ValueError(f"choose one of the objects {listed(list(frames))} with sheet=")
    return frames[candidates[0]]


class _Labelled:
    """A column that the haven package brought from Stata, SPSS or SAS."""

    def __init__(self, values: Any, attributes: Mapping[str, Any]) -> None:
        named = attributes.get("labels")
        self.values = values
        self.labels = (
            {} if named is None else {code: name for name, code in named.to_pandas().items()}
        )


def _data_frame(columns: dict[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    labelled = {name: own for name, own in columns.items() if isinstance(own, _Labelled)}
    columns = {**columns, **{name: own.values for name, own in labelled.items()}}
    construct = optional("rdata", "r").conversion.dataframe_constructor
    frame: pd.DataFrame = construct(columns, attributes).rename(columns=str)
    frame.attrs["labels"] = {name: own.labels for name, own in labelled.items()}
    return frame


def _factor(codes: Any, attributes: Mapping[str, Any]) -> Any:
    levels = ["" if level is None else str(level) for level in attributes["levels"]]
    return pd.Categorical.from_codes(np.ma.filled(codes, 0) - 1, pd.Index(levels))


def _sequence_object(columns: dict[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    marks = {*attributes["nr"], *attributes["void"]}
    states = {
        name: own.set_categories([state for state in own.categories if state not in marks])
        for name, own in columns.items()
    }
    frame = _data_frame(states, attributes)
    if (weights := attributes.get("weights")) is not None:
        frame.attrs["weights"] = np.asarray(weights, np.float64).tolist()
    return frame


def _dates(counts: Any, unit: str) -> Any:
    counts = np.ma.filled(np.ma.asarray(counts, np.float64), np.nan)
    return np.where(np.isfinite(counts), np.floor(counts), np.nan).astype(f"M8[{unit}]")


def _date_times(seconds: Any, attributes: Mapping[str, Any]) -> Any:
    zone = next(iter(attributes.get("tzone", ())), "") or "UTC"
    instants = pd.DatetimeIndex(_dates(seconds * 1e3, "ms"), tz="UTC")
    return instants.tz_convert(str(zone)).tz_localize(None).to_numpy()


def _as_frame(content: Any) -> pd.DataFrame | None:
    if getattr(content, "ndim", 0) != 2:
        return None
    if isinstance(content, np.ndarray):
        return pd.DataFrame(content).rename(index=lambda i: i + 1, columns=lambda i: i + 1)
    frame: pd.DataFrame = content if isinstance(content, pd.DataFrame) else content.to_pandas()
    return frame
