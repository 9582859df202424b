"""Frames as cells."""

from __future__ import annotations

from typing import Any

from indelta.data.cells import Cells, from_rows
from indelta.data.labels import canonical


def frame_cells(frame: Any) -> tuple[Cells, Any]:
    cells = from_rows(frame.to_numpy())
    labels = [canonical(label) for label in cells.labels]
    return cells._replace(labels=labels, columns=tuple(frame.columns)), getattr(
        frame, "index", None
    )
