"""Definitions, cell by cell, and Hypothesis strategies for their inputs."""

import math
from itertools import combinations

from hypothesis import strategies as st

import indelta as idl

LETTERS = "abcd"


def om(costs, x, y):
    """Edit distance under the linear gap costs of a closed model."""
    deletion = dict(zip(costs.states, costs.deletion, strict=True))
    insertion = dict(zip(costs.states, costs.insertion, strict=True))
    row = [0.0]
    for b in y:
        row.append(row[-1] + insertion[b])
    for a in x:
        above, row = row, [row[0] + deletion[a]]
        for j, b in enumerate(y):
            row.append(
                min(above[j] + costs[a, b], above[j + 1] + deletion[a], row[j] + insertion[b])
            )
    return row[-1]


def condensed(distance, rows):
    return [distance(x, y) for x, y in combinations(rows, 2)]


def texts(min_length=0, max_length=12, **sizes):
    return st.lists(st.text(LETTERS, min_size=min_length, max_size=max_length), **sizes)


QUARTERS = st.integers(0, 16).map(lambda count: count / 4)
ANY_COST = st.one_of(QUARTERS, st.floats(0.01, 4), st.sampled_from([0, 1e9, math.inf]))


@st.composite
def cost_models(draw, cost=ANY_COST, *, symmetric=False, indel=None):
    """Closed models over `LETTERS`, which need not be metric."""
    size = len(LETTERS)
    matrix = [[0 if a == b else draw(cost) for b in range(size)] for a in range(size)]
    deletion = indel or [draw(cost) for _ in LETTERS]
    insertion = deletion if symmetric or indel else [draw(cost) for _ in LETTERS]
    if symmetric:
        matrix = [[matrix[min(a, b)][max(a, b)] for b in range(size)] for a in range(size)]
    return idl.Costs(matrix, LETTERS, insertion=insertion, deletion=deletion)
