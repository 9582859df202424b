"""The options by which every subcommand reads sequences."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

from cyclopts import Parameter

from indelta.data import Sequences, read


@Parameter(name="*", group="Reading sequences")
@dataclass(frozen=True, kw_only=True)
class Input:
    id: str | None = None
    """The column of case ids."""
    weight: str | None = None
    """The column of case weights."""
    columns: str | None = None
    """The state columns of a wide file: FIRST:LAST or "rest"."""
    missing: str | None = None
    """What empty cells before or between states mean: error, drop or state."""

    def read(self, path: Path) -> Sequences:
        return read(path, **{name: value for name, value in asdict(self).items() if value})
