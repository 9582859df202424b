import functools
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import indelta as idl
from evolution.reference import EXAMPLES, LOPSIDED, cases
from indelta import evolution as evo

DNA = evo.PairHMM(evo.H20(LOPSIDED), evo.HKY(2.5, [0.1, 0.2, 0.3, 0.4]))
PROTEIN = evo.PairHMM(evo.H20(evo.HOMSTRAD), evo.LG())
KINASES = idl.read(EXAMPLES / "pkinase.fasta")[:8]


@functools.cache
def all_paths(height, width):
    moves = [("M", 1, 1), ("I", 0, 1), ("D", 1, 0)]
    possible = [(step, height - i, width - j) for step, i, j in moves if i <= height and j <= width]
    return [path + step for step, *rest in possible for path in all_paths(*rest)] or [""]


def log_probability(hmm, alignment, t):
    model, transitions = hmm.substitution, hmm.model.transitions(t)
    changes, index = model.probabilities(t), model.alphabet.index
    state, total = 0, 0.0
    for column in alignment.operations:
        previous, state = state, {"insert": 1, "delete": 2}.get(column.kind, 0)
        total += np.log(transitions[previous, state])
        if state == 0:
            total += np.log(changes[index(column.source), index(column.target)])
        elif state == 1:
            total += np.log(model.frequencies[index(column.target)])
    return total + np.log(1 - transitions[state, 1])


def matches(alignment):
    return [
        (column.i, column.j)
        for column in alignment.operations
        if column.kind in ("match", "substitute")
    ]


def test_viterbi_matches_the_reference():
    for process, t, case in cases("forward_h20"):
        hmm = evo.PairHMM(evo.H20(process), evo.HKY(case["hky_kappa"], case["pi_ACGT"]))
        best = hmm.align(case["ancestor"], case["descendant"], t, method="viterbi")
        assert_allclose(
            [-best.distance, log_probability(hmm, best, t)], case["log_viterbi"], rtol=0, atol=1e-8
        )


def test_posterior_decoding_against_every_path():
    x, y, t = "GATTA", "GCTA", 0.4
    every = [idl.Alignment(x, y, path) for path in all_paths(len(x), len(y))]
    weights = np.exp([log_probability(DNA, alignment, t) for alignment in every])
    assert DNA.log_likelihood(x, y, t) == pytest.approx(np.log(weights.sum()))
    posterior = np.zeros((len(x), len(y)))
    for alignment, weight in zip(every, weights / weights.sum(), strict=True):
        for cell in matches(alignment):
            posterior[cell] += weight
    assert_allclose(DNA.posterior(x, y, t), posterior)
    gains = {
        alignment.path: sum(posterior[cell] for cell in matches(alignment)) for alignment in every
    }
    assert gains[DNA.align(x, y, t).path] == pytest.approx(max(gains.values()))


def test_each_column_costs_its_chance_of_being_wrong():
    [pair] = evo.simulate_pairs(LOPSIDED, 0.15, DNA.substitution, length=700)
    posterior, alignment = (
        call(pair.ancestor, pair.descendant, 0.15) for call in (DNA.posterior, DNA.align)
    )
    expected = [
        posterior[:, j].sum()
        if kind == "insert"
        else posterior[i].sum()
        if kind == "delete"
        else 1 - posterior[i, j]
        for kind, i, j, *_ in alignment.operations
    ]
    assert_allclose(alignment.costs, expected, atol=1e-12)


def test_posteriors_are_calibrated():
    pairs = evo.simulate_pairs(evo.HOMSTRAD, 1.5, evo.LG(), pairs=60)
    found = PROTEIN.align_pairs(
        [pair.ancestor for pair in pairs], [pair.descendant for pair in pairs]
    )
    right = sum(
        len(set(matches(pair.alignment)) & set(matches(ours)))
        for pair, ours in zip(pairs, found, strict=True)
    )
    expected = sum(
        1 - column.cost
        for ours in found
        for column in ours.operations
        if column.kind in ("match", "substitute")
    )
    assert right == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("method", ["posterior", "viterbi"])
def test_two_spellings_of_a_residue_match(method):
    alignment = DNA.align("gau-uacagg", "GATTACAGC", 0.1, method=method)
    assert (alignment.x, alignment.cigar) == ("gauuacagg", "8=1X")


def test_alignments_are_of_the_usual_type():
    alignment = DNA.align("gat-tacagg", "gattacagg")
    assert isinstance(alignment, idl.Alignment)
    assert (alignment.x, alignment.cigar) == ("gattacagg", "9=")
    assert [DNA.align(*pair, 0.1).path for pair in (("", "AC"), ("AC", ""), ("", ""))] == [
        "II",
        "DD",
        "",
    ]
    with pytest.raises(ValueError, match="method must be"):
        DNA.align("A", "A", method="best")


def test_implied_costs_rank_alignments_as_the_model_does():
    """With matches at both ends and no two gaps touching, they differ by a constant."""
    costs, x, y = PROTEIN.costs(1.0), "WAKDEC", "WGDC"
    sums, indel = [], dict(zip(costs.states, costs.deletion, strict=True))
    for path in all_paths(len(x), len(y)):
        if path[0] == path[-1] == "M" and "ID" not in path and "DI" not in path:
            alignment = idl.Alignment(x, y, path)
            prices = [
                costs[source, target] if source and target else indel[source or target]
                for _, _, _, source, target, _ in alignment.operations
            ]
            gaps = sum(step != "M" for step, _ in itertools.groupby(path))
            sums.append(
                sum(prices) + gaps * costs.gap_open + log_probability(PROTEIN, alignment, 1.0)
            )
    assert len(sums) > 4
    assert np.ptp(sums) < 0.01


def test_implied_costs_give_nearly_the_viterbi_alignment():
    measure = idl.OM(PROTEIN.costs(1.5))
    shares = []
    for x, y in itertools.combinations(KINASES, 2):
        viterbi = set(matches(PROTEIN.align(x, y, 1.5, method="viterbi")))
        shares.append(len(viterbi & set(matches(idl.align(x, y, measure)))) / len(viterbi))
    assert np.mean(shares) > 0.98
    assert idl.pdist(KINASES, measure).min() > 0


def test_implied_costs_of_other_models_and_states():
    costs = evo.PairHMM(evo.TKF91(evo.HOMSTRAD), evo.JC69()).costs(0.3, states="ACGTN")
    assert costs.gap_open == 0
    assert 0 < costs["A", "N"] < costs["A", "C"]
    with pytest.raises(ValueError, match="implies no costs"):
        evo.PairHMM(evo.H20(evo.GGI(0, 1, 0, 0)), evo.JC69()).costs(1)
    with pytest.raises(ValueError, match="'Q' is not a residue"):
        DNA.costs(0.1, states="ACQ")
