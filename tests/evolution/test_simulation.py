import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chisquare

import indelta as idl
from evolution.reference import BENCHMARK, LOPSIDED
from indelta import evolution as evo


def p_value(found, table):
    common = found.total * table >= 10
    observed, expected = found.counts[common], found.total * table[common]
    return chisquare(
        [*observed, found.total - observed.sum()], [*expected, found.total - expected.sum()]
    ).pvalue


@pytest.mark.parametrize(
    ("process", "t"), [(BENCHMARK, 0.5), (LOPSIDED, 1), (evo.GGI(0.02, 0.03, 0.9, 0.85), 2)]
)
def test_chi_square_accepts_exact_and_rejects_tkf91(process, t):
    found = evo.simulate_gaps(process, t, length=100_000, replicates=10)
    assert p_value(found, evo.Exact(process).gaps(t, 30)) > 0.01
    assert p_value(found, evo.TKF91(process).gaps(t, 30)) < 1e-100


def test_events_per_gap_agree_with_the_exact_expectations():
    found = evo.simulate_gaps(LOPSIDED, 1, 3, length=100_000, replicates=20)
    expected = evo.Exact(LOPSIDED).statistics(*np.indices((4, 4)), 1)
    for events, mean in (
        (found.insertions, expected.insertions),
        (found.deletions, expected.deletions),
    ):
        # The counts vary less than Poisson ones, but for a few that come in pairs.
        assert np.all(np.abs(events - found.counts * mean) < 4 * np.sqrt(found.counts * mean))


def test_number_of_events():
    found = evo.simulate_gaps(BENCHMARK, 0.5, 2, length=10_000, replicates=50)
    assert found.events == pytest.approx(500_000, rel=0.01)
    assert found.total == pytest.approx(500_000 / np.e, rel=0.01)
    assert found.frequencies.sum() == pytest.approx(1 - found.overflow / found.total)


def test_the_seed_alone_decides():
    def run(seed, workers):
        gaps = evo.simulate_gaps(
            BENCHMARK, 0.3, length=500, replicates=9, seed=seed, workers=workers
        )
        return gaps.counts.tolist(), evo.simulate_pairs(
            BENCHMARK, 0.3, pairs=9, seed=seed, workers=workers
        )

    assert run(1, 1) == run(1, 2) == run(1, 5)
    assert all(one != other for one, other in zip(run(1, 1), run(2, 1), strict=True))


def test_pairs_come_with_their_alignment():
    model = evo.HKY(4, [0.1, 0.2, 0.3, 0.4])
    [pair] = evo.simulate_pairs(evo.HOMSTRAD, 0.5, model, length=200_000)
    assert len(pair.ancestor) == 200_000
    assert pair.alignment == idl.Alignment(
        pair.ancestor, pair.descendant, re.sub("[=X]", "M", pair.alignment.path)
    )
    top, bottom = (np.array(list(row)) for row in pair.alignment.gapped())
    joint = np.array([[np.sum((top == a) & (bottom == b)) for b in "ACGT"] for a in "ACGT"])
    expected = model.frequencies[:, None] * model.probabilities(0.5) * joint.sum()
    assert chisquare(joint.ravel(), expected.ravel()).pvalue > 0.01
    assert_allclose([pair.insertions, pair.deletions], 0.049 * 0.5 * 200_000, rtol=0.05)


def test_an_empty_ancestor_grows_as_tkf91_says():
    model = evo.TKF91.native(0.8, 0.5)
    lengths = [
        len(pair.descendant) for pair in evo.simulate_pairs(model.process, 1, length=0, pairs=5000)
    ]
    assert np.mean(np.equal(lengths, 0)) == pytest.approx(1 - model.transitions(1)[0, 1], abs=0.025)


def test_any_alphabet():
    model = evo.SubstitutionModel([[0, 1], [2, 0]], ["on", "off"])
    [pair] = evo.simulate_pairs(BENCHMARK, 0.3, model, length=50)
    assert set(pair.ancestor) == set(pair.descendant) == {"on", "off"}


def test_refusals():
    with pytest.raises(ValueError, match="would have about"):
        evo.simulate_pairs(evo.GGI(5, 0, 0.9, 0), 10)
    with pytest.raises(ValueError, match="length must be at least"):
        evo.simulate_gaps(BENCHMARK, 5)
    with pytest.raises(ValueError, match="seed must be at least 0"):
        evo.simulate_gaps(BENCHMARK, 1, seed=-1)
