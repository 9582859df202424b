"""When spells end, in whole steps, with all sequences laid end to end."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from indelta.data.sequences import Sequences


def spell_ends(seqs: Sequences, purpose: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The code of each spell, and when it ends if all sequences are laid end to end."""
    codes, _, durations = seqs.encoded.spells()
    assert durations is not None
    require_whole_steps(seqs, purpose)
    return codes.astype(np.int64), np.cumsum(durations.astype(np.int64))


def require_whole_steps(seqs: Sequences, purpose: str) -> None:
    if not seqs.encoded.is_discrete():
        raise ValueError(f"{purpose} needs whole steps; read the spells with a unit=")


def merged(times: Sequence[NDArray[np.int64]]) -> NDArray[np.int64]:
    """The distinct positive times of several rising arrays, in order."""
    # A stable sort merges rising runs in linear time.
    every = np.sort(np.concatenate(times), kind="stable")
    every = every[every > 0]
    return every[np.diff(every, prepend=0) > 0]
