"""Tables out, in the format that the file's name asks for."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from indelta._files import whole_file

if TYPE_CHECKING:
    import pandas as pd

_Label = TypeVar("_Label")
_FORMULA = r"(?![-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z)\s*[-+=@]|[\t\r]"


def as_text(label: _Label) -> _Label | str:
    """`label`, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{label}" if isinstance(label, str) and re.match(_FORMULA, label) else label


def write_table(
    frame: pd.DataFrame, path: str | os.PathLike[str] | None, *, index: bool = False
) -> None:
    """Writes CSV or TSV by the suffix of `path`, or CSV to standard output."""
    frame = frame.map(as_text).rename(index=as_text, columns=as_text)
    if path is None:
        frame.to_csv(sys.stdout, index=index)
        return
    with whole_file(path) as scratch:
        frame.to_csv(scratch, index=index, sep="\t" if Path(path).suffix == ".tsv" else ",")
