"""The options of every long computation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypedDict

from cyclopts import Parameter


class _Keywords(TypedDict):
    workers: int | None
    progress: bool | None


@Parameter(name="*", group="Running")
@dataclass(frozen=True, kw_only=True)
class Running:
    workers: int | None = None
    """The number of threads. By default, all cores."""
    progress: bool | None = None
    """Show a progress bar. By default, long work does in a terminal."""

    def keywords(self) -> _Keywords:
        return {"workers": self.workers, "progress": self.progress}
