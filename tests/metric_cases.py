"""The enumerated cases of reference/metrics.json, as indelta's objects."""

import json
from fractions import Fraction
from pathlib import Path

import indelta as idl
import numpy as np

CASES = json.loads((Path(__file__).parent / "reference" / "metrics.json").read_text())
AUDITS = {case["name"]: case for case in CASES["audits"]}


def number(value):
    return float("inf" if value == "inf" else Fraction(value))


def costs_of(model):
    matrix, states = np.array(model["substitution"], dtype=float), model["alphabet"]
    if "open" in model:
        return idl.Costs(matrix, states, indel=model["extend"], gap_open=model["open"])
    gaps = {name: np.array(model[name], dtype=float) for name in ("deletion", "insertion")}
    return idl.Costs(matrix, states, **gaps)
