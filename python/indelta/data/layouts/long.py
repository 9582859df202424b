"""The long layout: one row for each case and step."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indelta.data.labels import canonical
from indelta.data.layouts import times
from indelta.data.layouts.clock import Unit
from indelta.data.layouts.layout import Parsed
from indelta.data.layouts.records import NO_CASES, Dated
from indelta.data.tables.table import Column, Table


@dataclass(frozen=True, kw_only=True)
class Long(Dated):
    title = "long data"
    time: Hashable

    def named(self) -> dict[str, Hashable]:
        return {**super().named(), "time": self.time}

    def parse(self, table: Table) -> Parsed:
        columns = self._load(table)
        (column,) = columns["time"]
        found, waves = self._waves(column)
        if not len(starts := column.spread(times.on_line(found))):
            return NO_CASES
        records = self._records(columns["id"][0], column, starts, times.is_dated(found))
        unit = Unit() if waves else self._unit(found, column)
        snap = self.unit is not None or unit.in_months
        axis = self._axis(records, columns, unit, calendar=True, inclusive=True, snap=snap)
        if axis.horizon < math.inf:
            axis = axis._replace(horizon=math.ceil(axis.horizon))
        steps = np.floor(axis.steps(records, records.starts))
        repeats = (steps[1:] == steps[:-1]) & (records.cases[1:] == records.cases[:-1])
        if self.overlaps == "error" and repeats.any():
            record = int(repeats.argmax()) + 1
            time = records.starts[record]
            raise ValueError(
                f"{records.case(record)} has more than one row for the step at time "
                f"{waves[int(time)] if waves else times.shown(time, records.dated)}; choose one "
                'with overlaps="first", "last" or "priority"'
            )
        parsed = self._lay_out(table, columns, records, axis, steps, steps + 1)
        if not waves:
            return parsed
        names = waves if axis.origins.ndim == 0 else None
        return parsed._replace(cells=parsed.cells._replace(columns=names, describe=None))

    def _waves(self, column: Column) -> tuple[NDArray[Any], Sequence[Hashable]]:
        """The times, or their ranks and names where only their order is known or wanted."""
        try:
            (found,) = self._times(column)
        except ValueError:
            if not column.order:
                raise
            waves = tuple(map(canonical, column.order))
            ranks = {wave: rank for rank, wave in enumerate(waves)}
            found = np.array([ranks.get(canonical(own), np.nan) for own in column.values], float)
        else:
            if self.unit != "observed":
                return found, ()
            line = times.on_line(found)
            distinct = np.unique(line[~np.isnan(line)])
            waves = tuple(canonical(times.shown(time, times.is_dated(found))) for time in distinct)
            found = np.where(np.isnan(line), np.nan, np.searchsorted(distinct, line))
        if self.window is not None or not self._origin_is(None, "first"):
            raise ValueError("window= and origin= need times, but these steps are only ranked")
        return found, waves

    def _unit(self, found: NDArray[Any], column: Column) -> Unit:
        if self.unit is not None:
            return Unit.of(self.unit, times.is_dated(found))
        if not times.is_whole(found):
            raise ValueError(
                f"the times in column {column.name!r} are not whole numbers or days; give the "
                'length of a step as unit=, or unit="observed" for a step at each time that occurs'
            )
        line = times.on_line(found)
        return Unit.spacing(np.unique(line[~np.isnan(line)])) if times.is_dated(found) else Unit()
