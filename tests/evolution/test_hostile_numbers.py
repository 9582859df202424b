"""Whatever the numbers, a call gives a meaningful result or a clear refusal."""

from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from evolution.reference import THREE_STATE
from indelta import evolution as evo

REFUSALS = (ValueError, TypeError, MemoryError)
WRONG = [-1, np.nan, np.inf, 1e308, 10**400, None, "1", 1j]
EXTREME = [0, 5e-324, 1e-300, 1e-40, 1e-9, 1e9, 1e40, 9e99]
ORDINARY = [0.05, 0.5, 1, 30, np.float32(2)]


def mostly(right, wrong=WRONG):
    """A call takes several numbers, and would seldom get past its checks if many were wrong."""
    return st.sampled_from(right * (1 + 10 * len(wrong) // len(right)) + wrong)


amounts = mostly(EXTREME + 2 * ORDINARY)
chances = mostly([0, 5e-324, 1e-9, 0.3, 0.5, 0.999, 1 - 2**-53], [1, *WRONG])
sizes = mostly([0, 1, 2, 7], [2**48, 2**64, 0.5, *WRONG])
rates = st.tuples(amounts, amounts, chances, chances)
models = st.sampled_from(THREE_STATE)
residues = st.text("ACGTun-", max_size=40)


def assert_probabilities(values, total_over=None):
    assert np.all((values >= 0) & (values <= 1 + 1e-9))
    if total_over is not None:
        assert_allclose(values.sum(axis=total_over), 1, atol=1e-9)


@given(models, rates, amounts, sizes, sizes)
def test_three_state_models(kind, parameters, t, d, n):
    with suppress(*REFUSALS):
        model = kind(evo.GGI(*parameters))
        assert_probabilities(model.transitions(t), total_over=-1)
        assert_probabilities(model.gaps(t, d).sum())
        assert model.log_gap(d, n, t) <= 1e-9


@given(models, rates, amounts)
@settings(max_examples=25)
def test_derivatives(kind, parameters, t):
    with suppress(*REFUSALS):
        assert not np.isnan(kind(evo.GGI(*parameters)).jacobian(t)).any()


@given(rates, amounts, sizes, sizes)
def test_the_gap_equation(parameters, t, d, n):
    with suppress(*REFUSALS):
        exact = evo.Exact(evo.GGI(*parameters), max_seconds=0.02)
        assert_probabilities(exact.gaps(t, d).sum())
        assert_probabilities(evo.MLH04(exact.process, n, max_seconds=0.02).gaps(t, d).sum())
        assert_probabilities(exact.statistics(d, n, t).probability)


@given(
    st.lists(amounts, min_size=6, max_size=6), st.lists(amounts, min_size=4, max_size=4), amounts
)
def test_substitution_models(exchangeabilities, frequencies, t):
    with suppress(*REFUSALS):
        model = evo.GTR(exchangeabilities, frequencies)
        assert_probabilities(model.frequencies, total_over=0)
        assert_probabilities(model.probabilities(t), total_over=-1)


@given(models, rates, amounts, amounts, residues, residues)
def test_pair_hmms(kind, parameters, kappa, t, x, y):
    with suppress(*REFUSALS):
        hmm = evo.PairHMM(kind(evo.GGI(*parameters)), evo.K80(kappa))
        assert hmm.log_likelihood(x, y, t) <= 1e-9
        assert hmm.align(x, y, t, method="viterbi").distance >= -1e-9
        assert_probabilities(hmm.posterior(x, y, t).sum(axis=1))
        assert_probabilities(hmm.align(x, y, t).costs + 1e-12)
        assert np.isfinite(hmm.transition_counts(x, y, t)).all()
        assert hmm.costs(t).gap_open >= 0


@given(models, rates, amounts, residues, residues)
def test_divergences(kind, parameters, max_time, x, y):
    with suppress(*REFUSALS):
        hmm = evo.PairHMM(kind(evo.GGI(*parameters)), evo.JC69())
        measure = evo.Divergence(hmm, max_time=max_time)
        t, _, saturated = measure.estimate(x, y)
        assert t == measure(y, x)
        assert t == np.inf if saturated else 0 <= t <= max_time


# A simulation may rightly run for hours, so these are either brief or out of the question.
@given(mostly([0, 5e-324, 1e-9, 0.5, 1e40]), chances, mostly([0, 1e-300, 1, 9e99]), sizes, sizes)
def test_simulations(rate, extension, t, length, count):
    with suppress(*REFUSALS):
        process = evo.GGI(rate, rate, min(extension, 0.9), extension)
        pairs = evo.simulate_pairs(process, t, length=length, pairs=count, seed=count)
        assert [len(pair.ancestor) for pair in pairs] == [length] * count
        assert_probabilities(evo.simulate_gaps(process, t, length, replicates=count).frequencies)


@given(st.lists(amounts, min_size=1, max_size=4), st.sampled_from([0, 1, 2]), amounts)
def test_trajectories(exits, share, t):
    with suppress(*REFUSALS):
        jumps = [share * rate for rate in exits[:-1]]
        assert_probabilities(np.float64(evo.trajectory_probability(exits, jumps, t)))
