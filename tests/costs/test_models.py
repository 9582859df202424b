import math
import sys

import numpy as np
import pandas as pd
import pytest
from Bio import Align
from Bio.Align import substitution_matrices

import indelta as idl
from indelta import Costs
from metric_cases import AUDITS, costs_of

RESIDUES = "ARNDCQEGHILKMFPSTWYV"


def test_the_keyboard_is_the_reference_model():
    keyboard, expected = Costs.keyboard(), costs_of(AUDITS["keyboard"]["model"])
    assert keyboard.states == expected.states
    np.testing.assert_array_equal(keyboard.matrix, expected.matrix)
    assert keyboard.indel == 3


def test_a_neighbouring_key_is_the_likelier_typo():
    typing = idl.OM(Costs.keyboard())
    assert typing("cst", "cat") < typing("cst", "cut")


def test_symbols_off_the_layout_cost_the_most():
    typing = idl.OM(Costs.keyboard())
    assert [typing("é", other) for other in ("e", "ß", "é", "")] == [4, 4, 0, 3]


def test_other_layouts():
    assert Costs.keyboard("AZERTY")["a", "z"] == Costs.keyboard("qwertz")["t", "z"] == 1
    pad = Costs.keyboard(["123", "456", "789", " 0"], indel=2)
    assert " " not in pad.states
    assert pad["0", "9"] < pad["0", "3"]
    assert pad.indel == 2


def test_a_second_step_reaches_the_key_after_next():
    one, two = Costs.keyboard(), Costs.keyboard(steps=2)
    assert one["q", "e"] == one["q", "m"]
    assert two["q", "e"] < two["q", "m"]


def test_log_odds_of_counts():
    counts = pd.DataFrame([[2, 2, 0], [1, 2, 1], [0, 0, 4]], index=[*"abc"], columns=[*"abc"])
    costs = Costs.from_transitions(counts, scale=1)
    assert [costs["a", "b"], costs["a", "c"]] == [1, math.inf]
    assert costs["c", "b"] == pytest.approx(1 + math.log2(0.75 / 0.25))
    assert Costs.from_transitions(counts, steps=2)["a", "c"] == pytest.approx(
        1 + math.log2(0.75 / 0.125) / 2
    )
    rare = Costs.from_transitions(counts, background={"a": 3, "b": 3, "c": 1})
    assert rare["a", "b"] == rare["b", "c"] == 1


def test_a_graph_as_edges_or_as_neighbours():
    path = Costs.from_graph([("a", "b"), ("c", "b")], affinity=math.inf)
    assert path == Costs.from_graph({"a": "b", "b": "c"}, affinity=math.inf)
    assert [path["a", "b"], path["b", "c"], path["a", "c"]] == [1, 1, math.inf]


def test_nucleotides():
    expected = costs_of(AUDITS["transition-1-transversion-2"]["model"])
    assert Costs.nucleotides(transversion=2) == expected
    assert idl.OM(Costs.nucleotides())("GATTACA", "GCATGCT") == 4
    assert Costs.nucleotides(rna=True, transversion=2)["C", "U"] == 1
    assert idl.OM(Costs.nucleotides(other=0.75))("ANT", "AGT") == 0.75


@pytest.mark.parametrize(("name", "gap"), [("blosum62", 4), ("pam250", 8)])
def test_scores_give_the_reference_costs(name, gap):
    expected = costs_of(AUDITS[f"{name}-gap-{gap}"]["model"])
    assert Costs.from_scores(name, RESIDUES, gap=gap) == expected


@pytest.mark.parametrize(("gap_open", "gap"), [(0, 4), (10, 1)])
def test_the_distance_follows_biopythons_best_score(gap_open, gap):
    scores = substitution_matrices.load("BLOSUM62")
    aligner = Align.PairwiseAligner(
        substitution_matrix=scores, open_gap_score=-gap_open - gap, extend_gap_score=-gap
    )
    measure = idl.OM(Costs.from_scores(scores, gap=gap, gap_open=gap_open))
    random = np.random.default_rng(0)
    for _ in range(20):
        x, y = ("".join(random.choice([*RESIDUES, "X"], random.integers(1, 40))) for _ in "xy")
        assert measure(x, y) == sum(scores[a, a] for a in x + y) - 2 * aligner.score(x, y)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ncbi", "# comment\n   A  N\nA  4 -2\nN -2  6\n"),
        ("ncbi.txt", "# comment\r\n   A  N  *\r\nA  4 -2 -4\r\nN -2  6 -4\r\n* -4 -4  1\r\n"),
        ("scores.csv", ",A,N\nN,-2,6\nA,4,-2\n"),
    ],
)
def test_scores_from_a_file_or_from_pairs(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    expected = Costs([[0, 14], [14, 0]], "AN", indel=[12, 14])
    assert Costs.from_scores(tmp_path / name, "AN") == expected
    assert Costs.from_scores({("A", "A"): 4, ("A", "N"): -2, ("N", "N"): 6}) == expected


def test_a_matrix_by_name_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "Bio.Align", None)
    with pytest.raises(ImportError, match=r"indelta\[bio\]"):
        Costs.from_scores("BLOSUM62")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Costs.keyboard("qwertyuiop"), "list of rows"),
        (lambda: Costs.keyboard(["ab", "ca"]), "twice: 'a'"),
        (lambda: Costs.keyboard(["a"]), "never leads"),
        (lambda: Costs.keyboard(steps=0), "steps"),
        (lambda: Costs.from_graph([]), "never leads"),
        (lambda: Costs.from_graph([("a", "b", 2)]), "pair of states"),
        (lambda: Costs.from_graph(["ab"], affinity=0), "affinity"),
        (lambda: Costs.from_transitions([[1, 1], [1, 1]]), "needs states="),
        (lambda: Costs.from_transitions([[1, -1], [1, 1]], "ab"), "from 'a' to 'b'"),
        (lambda: Costs.from_transitions(np.ones((2, 2)), "ab", background=[1, 0]), "for 'b'"),
        (lambda: Costs.from_scores("BLOSUM63"), "neither a file nor"),
        (lambda: Costs.from_scores("BLOSUM62", "AJ"), "no row for 'J'"),
        (lambda: Costs.from_scores("BLOSUM62", gap=-4), "give 4"),
        (lambda: Costs.from_scores("BLOSUM62", gap=0), "'X' scores -1"),
        (lambda: Costs.from_scores([[1, 2], [2, 1]], "ab"), "'a' and 'b' score more"),
        (lambda: Costs.from_scores({("a", "b"): 1}), "no finite score"),
    ],
)
def test_bad_models_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
