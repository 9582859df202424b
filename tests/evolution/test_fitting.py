import re
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from indelta import evolution as evo

TRUTH = evo.GGI(0.03, 0.06, 0.7, 0.4)
HMM = evo.PairHMM(evo.H20(evo.HOMSTRAD), evo.LG())
TIMES = np.repeat([0.3, 0.9], 30)
PAIRS = [
    pair
    for seed, t in enumerate([0.3, 0.9])
    for pair in evo.simulate_pairs(TRUTH, t, evo.LG(), pairs=30, seed=seed)
]
ANCESTORS, DESCENDANTS = [pair.ancestor for pair in PAIRS], [pair.descendant for pair in PAIRS]


def errors_of(result):
    return np.array(list(result.standard_errors.values()))


def assert_recovers(result, truth=TRUTH):
    assert result.converged
    assert np.all(
        np.abs(np.subtract(result.process.parameters, truth.parameters)) < 3 * errors_of(result)
    )
    assert np.all(errors_of(result) < 0.15 * np.array(truth.parameters))


def counted_gaps(pairs):
    counts = Counter()
    for pair in pairs:
        kinds = re.sub("[=X]", "M", pair.alignment.path)
        counts.update(
            (gap.count("D"), gap.count("I")) for gap in re.findall("(?<=M)[ID]*(?=M)", kinds)
        )
    return counts


def test_unaligned_pairs_with_known_times():
    result = evo.fit(HMM, ANCESTORS, DESCENDANTS, TIMES)
    assert_recovers(result)
    fitted = evo.PairHMM(result.model, evo.LG())
    assert result.log_likelihood == pytest.approx(
        fitted.log_likelihoods(ANCESTORS, DESCENDANTS, TIMES).sum()
    )


def test_unaligned_pairs_with_unknown_times():
    result = evo.fit(HMM, ANCESTORS, DESCENDANTS)
    assert_recovers(result)
    assert_allclose(result.times.reshape(2, -1).mean(axis=1), [0.3, 0.9], rtol=0.05)


@pytest.mark.parametrize("model", [evo.H20, evo.Exact])
def test_alignments(model):
    assert_recovers(evo.fit_alignments(PAIRS, TIMES, model=model))
    result = evo.fit_alignments(
        [pair.alignment.gapped() for pair in PAIRS], model=model, substitution=evo.LG()
    )
    assert_recovers(result)
    assert_allclose(result.times.reshape(2, -1).mean(axis=1), [0.3, 0.9], rtol=0.05)


@pytest.mark.parametrize("model", [evo.Exact, evo.H20])
def test_the_fit_is_the_numerical_maximum(model):
    """At rates so high that most events are hidden, which gives EM real work."""
    pairs = evo.simulate_pairs(evo.GGI(0.5, 0.7, 0.3, 0.2), 0.8, length=500, pairs=8)
    counts = counted_gaps(pairs)
    (deleted, inserted), weights = np.array(list(counts)).T, np.array(list(counts.values()))

    def loss(point):
        table = model(evo.GGI(*point)).gaps(0.8, max(deleted.max(), inserted.max()))
        return -weights @ np.log(table[deleted, inserted])

    result = evo.fit_alignments(pairs, 0.8, model=model)
    assert len(result.history) > 5
    assert np.diff(result.history).min() > -1e-9
    best = minimize(
        loss,
        [0.4, 0.6, 0.4, 0.3],
        method="L-BFGS-B",
        jac="3-point",
        bounds=[(0.05, 0.9)] * 4,
        options={"ftol": 1e-14},
    )
    assert_allclose(result.process.parameters, best.x, atol=2e-5)
    assert result.log_likelihood == pytest.approx(-best.fun, abs=1e-6)


def test_standard_errors_match_the_spread_of_estimates():
    fits = [
        evo.fit_alignments(
            evo.simulate_pairs(TRUTH, 0.5, length=8000, seed=seed), 0.5, model=evo.Exact
        )
        for seed in range(40)
    ]
    spread = np.std([result.process.parameters for result in fits], axis=0, ddof=1)
    assert_allclose(spread, np.mean([errors_of(result) for result in fits], axis=0), rtol=0.3)


@pytest.mark.parametrize("model", [evo.H20, evo.Exact, evo.KM03])
def test_symmetric(model):
    pairs = evo.simulate_pairs(evo.HOMSTRAD, 0.7, length=20_000)
    result = evo.fit_alignments(pairs, 0.7, model=model, symmetric=model is not evo.KM03)
    assert_recovers(result, evo.HOMSTRAD)
    assert result.process.is_reversible


def test_tkf91_has_no_lengths_to_fit():
    table = evo.fit_alignments(PAIRS, TIMES, model=evo.TKF91).to_frame()
    assert table.estimate[["x", "y"]].tolist() == [0, 0]
    assert table.standard_error.isna().tolist() == [False, False, True, True]


@pytest.mark.parametrize("model", [evo.H20, evo.Exact])
def test_what_the_data_leave_open_has_no_error(model):
    pairs = evo.simulate_pairs(evo.GGI(0, 0.1, 0, 0.5), 1, length=3000)
    result = evo.fit_alignments(pairs, 1, model=model)
    assert result.converged
    assert result.process.lam < 1e-9
    assert np.isnan(errors_of(result)).tolist() == [True, False, True, False]
    assert evo.fit_alignments([("ACGT", "ACGT")], 1, model=model).process.mu < 1e-9


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: evo.fit(HMM, [], []), "no pairs"),
        (lambda: evo.fit(HMM, ["A"], ["A"], 0), "t above 0"),
        (lambda: evo.fit_alignments([], 1), "no alignments"),
        (lambda: evo.fit_alignments(PAIRS), "either t, or a substitution model"),
        (lambda: evo.fit_alignments([("AC", "A")], 1), "not aligned"),
        (lambda: evo.fit_alignments(["AC", "AC"], 1), "must be a pair of rows"),
        (lambda: evo.fit_alignments([("AC", "A-")], 1), "no gap to learn from"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(ValueError, match=words):
        call()
