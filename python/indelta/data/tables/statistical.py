"""Stata, SPSS and SAS files. Each format's own missing codes arrive as empty cells."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from indelta.data.tables.table import Column, Table, decoding

READERS = {
    "dta": ("read_dta", "Stata"),
    "sav": ("read_sav", "SPSS"),
    "por": ("read_por", "SPSS"),
    "sas7bdat": ("read_sas7bdat", "SAS"),
    "xpt": ("read_xport", "SAS"),
}


def statistical_table(path: Path, format: str, encoding: str | None, catalog: Path | None) -> Table:
    import pyreadstat

    function, program = READERS[format]
    options = {} if encoding is None or format == "por" else {"encoding": encoding}

    def read(**selection: Any) -> Any:
        with decoding(f"a {program} file"):
            return getattr(pyreadstat, function)(path, output_format="dict", **options, **selection)

    about = read(metadataonly=True)[1]
    label_sets = about.value_labels
    if catalog is not None:
        with decoding(f"a SAS file with the catalog {catalog}"):
            label_sets = pyreadstat.read_sas7bcat(catalog, output_format="dict", **options)[
                1
            ].value_labels

    def fetch(positions: list[int]) -> list[Column]:
        names = [about.column_names[position] for position in positions]
        cells = read(usecols=names)[0]
        labels = [label_sets.get(about.variable_to_label.get(name), {}) for name in names]
        return [
            Column.of(name, cells.pop(name), value_labels=own)
            for name, own in zip(names, labels, strict=True)
        ]

    return Table.by_column(about.column_names, fetch)
