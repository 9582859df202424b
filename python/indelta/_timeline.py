"""Which state each sequence is in at given times, worked out on spells."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from indelta.data import Sequences

Floats: TypeAlias = NDArray[np.float64]


class Timeline(NamedTuple):
    """For each spell, its sequence, its state and the half-open interval that it covers."""

    rows: NDArray[np.intp]
    codes: NDArray[np.intp]
    starts: Floats
    ends: Floats
    shape: tuple[int, int]
    """The numbers of sequences and of states."""
    is_discrete: bool

    @classmethod
    def of(cls, seqs: Sequences) -> Timeline:
        spells = seqs.encoded.spells()
        codes, offsets, durations = spells
        assert durations is not None
        rows = np.repeat(np.arange(len(seqs)), np.diff(offsets))
        is_discrete = spells.is_discrete()
        if is_discrete:
            totals = np.append(0, np.cumsum(durations))
            ends = totals[1:] - totals[offsets[rows]]
        else:
            import pandas as pd

            # One running sum over all rows would round the same time differently in each.
            ends = pd.Series(durations).groupby(rows).cumsum().to_numpy()
        starts = np.where(np.arange(len(rows)) == offsets[rows], 0, np.roll(ends, 1))
        shape = (len(seqs), len(seqs.states))
        return cls(rows, codes.astype(np.intp), starts, ends, shape, is_discrete)

    @property
    def span(self) -> float:
        return float(self.ends.max(initial=0))

    def edges(self, most: float = np.inf) -> Floats:
        """Times between which no state changes or, past `most` of them, evenly spaced ones."""
        if self.is_discrete and self.span <= most:
            return np.arange(self.span + 1)
        changes = np.unique(np.append(0, self.ends))
        return changes if len(changes) <= most else np.linspace(0, self.span, int(most))

    def occupancy(self, times: Floats, weights: Floats) -> Floats:
        """The total weight in each state (a column) at each of the rising `times`."""
        states, size = self.shape[1], (len(times) + 1) * self.shape[1]
        enter, leave = (at * states + self.codes for at in self._covered(times))

        def running_sum(amounts: NDArray[np.float64]) -> Floats:
            changes = np.bincount(enter, amounts, size) - np.bincount(leave, amounts, size)
            return np.cumsum(changes.reshape(len(times) + 1, states), 0, np.float64)[:-1]

        # Fractional weights leave a rounding residue where everybody has left.
        amounts = weights[self.rows]
        return np.where(running_sum(np.sign(amounts)) > 0, running_sum(amounts).clip(min=0), 0)

    def grid(self, times: Floats) -> NDArray[np.intp]:
        """The code of each sequence at each of the rising `times`; past its end, one more."""
        enter, leave = self._covered(times)
        reached = np.bincount(self.rows, leave - enter, self.shape[0])
        grid = np.full((self.shape[0], len(times)), self.shape[1], np.intp)
        grid[np.arange(len(times)) < reached[:, None]] = np.repeat(self.codes, leave - enter)
        return grid

    def _covered(self, times: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each spell, the range of `times` that lie in it."""
        return np.searchsorted(times, self.starts), np.searchsorted(times, self.ends)


def shares(table: Floats) -> Floats:
    """Each row over its sum; NaN where that is zero."""
    totals = table.sum(axis=1, keepdims=True)
    return table / np.where(totals > 0, totals, np.nan)
