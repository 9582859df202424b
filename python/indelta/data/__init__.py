"""Sequences, and the ways to them from strings, arrays, frames and files."""

from indelta.data.encoded import Encoded
from indelta.data.reading import read
from indelta.data.sequences import Sequences, SequencesLike, as_sequences

__all__ = ["Encoded", "Sequences", "SequencesLike", "as_sequences", "read"]
