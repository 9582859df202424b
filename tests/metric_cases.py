"""The enumerated cases of reference/metrics.json as objects, and random cost models."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import indelta as idl

CASES = json.loads((Path(__file__).parent / "reference" / "metrics.json").read_text())
AUDITS = {case["name"]: case for case in CASES["audits"]}
PATH = [[0, 1, 4], [1, 0, 1], [4, 1, 0]]


def number(value):
    return float("inf" if value == "inf" else Fraction(value))


def costs_of(model):
    matrix, states = np.array(model["substitution"], dtype=float), model["alphabet"]
    if "open" in model:
        return idl.Costs(matrix, states, indel=model["extend"], gap_open=model["open"])
    gaps = {name: np.array(model[name], dtype=float) for name in ("deletion", "insertion")}
    return idl.Costs(matrix, states, **gaps)


@st.composite
def random_costs(draw, finite=False):
    """Costs over a, b and c with zero, infinite and asymmetric entries, and perhaps affine gaps."""
    entry = st.sampled_from([1, 1.5, 2, 2, 0.7, 3, 5, 0] + [np.inf] * (not finite))
    table = np.reshape(draw(st.lists(entry, min_size=16, max_size=16)), (4, 4))
    if draw(st.booleans()):
        table = np.triu(table) + np.triu(table, 1).T
    if draw(st.booleans()):
        table[-1] = table[:, -1] = table[-1, -1]
    np.fill_diagonal(table, 0)
    gaps = {"deletion": table[:-1, -1], "insertion": table[-1, :-1]}
    return idl.Costs(table[:-1, :-1], "abc", gap_open=draw(st.sampled_from([0, 0, 0.5, 2])), **gaps)
