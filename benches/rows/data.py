"""Reading careers from CSV, beside libraries that only have to make a table of them."""

import tempfile
from pathlib import Path

import pandas as pd

import indelta as idl
from harness import Race
from workloads import careers


def same_cells(ours, theirs):
    frame = theirs if isinstance(theirs, pd.DataFrame) else theirs.to_pandas()
    assert ours.ids.tolist() == frame.pop("id").tolist()
    assert list(ours[::100]) == list(frame[::100].itertuples(index=False, name=None))


def row_read():
    from pyarrow import csv

    seqs = careers(100_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "careers.csv")
        seqs.write(path)
        peers = {
            "pandas": lambda: pd.read_csv(
                path, dtype=dict.fromkeys(map(str, range(72)), "category")
            ),
            "PyArrow": lambda: csv.read_csv(path, csv.ReadOptions(use_threads=False)),
        }
        for peer, theirs in peers.items():
            yield Race(
                "A wide CSV file, for each career",
                lambda: idl.read(path, id="id", columns="rest"),
                peer,
                theirs,
                len(seqs),
                agree=same_cells,
            )
