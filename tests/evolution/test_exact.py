import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import poisson

from evolution.reference import BENCHMARK, LOPSIDED, cases, raw_cases
from indelta import evolution as evo


def test_exact_matches_the_reference():
    for process, t, case in cases("ggi_exact"):
        assert_allclose(evo.Exact(process).gaps(t, 6), case["gap"], rtol=0, atol=case["abs_tol"])


@pytest.mark.parametrize("rates", [(0.6, 0.9), (1, 1), (2, 0.5), (0, 1), (1, 0), (0, 0)])
def test_exact_is_tkf91_for_single_residues(rates):
    process, times = evo.GGI(*rates, 0, 0), [3, 0, 1e-9, 0.01, 0.7, 0.7, 10]
    assert_allclose(
        evo.Exact(process).gaps(times, 12), evo.TKF91(process).gaps(times, 12), rtol=0, atol=1e-10
    )


@pytest.mark.parametrize(
    "process", [LOPSIDED, evo.GGI(0.1, 0.1, 0.95, 0.95), evo.GGI(2, 0.3, 0, 0.9)]
)
def test_the_stated_tolerance_holds(process):
    finest = evo.Exact(process, tolerance=1e-13).gaps([0.3, 1], 12)[:, :5, :5]
    for tolerance in (1e-3, 1e-6, 1e-10):
        assert_allclose(
            evo.Exact(process, tolerance=tolerance).gaps([0.3, 1], 4),
            finest,
            rtol=0,
            atol=tolerance,
        )


def test_exact_sums_to_one_with_the_right_means():
    table, lengths = evo.Exact(LOPSIDED).gaps(0.4, 90), np.arange(91)
    moments = [table.sum(), table.sum(axis=0) @ lengths, table.sum(axis=1) @ lengths]
    assert_allclose(
        moments, [1, LOPSIDED.mean_inserted(0.4), LOPSIDED.mean_deleted(0.4)], rtol=1e-9
    )


def test_threads_do_not_change_the_result():
    one, two = (evo.Exact(BENCHMARK).gaps(0.2, 60, workers=workers) for workers in (1, 2))
    assert np.array_equal(one, two)


@pytest.mark.parametrize(
    ("model", "t", "max_length"),
    [
        (evo.Exact(BENCHMARK), 2, 1000),
        (evo.Exact(BENCHMARK), 1e90, 5),
        (evo.Exact(evo.GGI(1, 1, 0.9999, 0.9999)), 1, 5),
        (evo.Exact(BENCHMARK, max_seconds=0.001), 0.5, 100),
        (evo.MLH04(BENCHMARK), 1, 10**6),
    ],
)
def test_unreasonable_requests_are_refused(model, t, max_length):
    with pytest.raises(ValueError, match=r"the gap equation .* shorter gaps"):
        model.gaps(t, max_length)


def test_mlh04_by_number_of_events():
    for process, t, case in cases("mlh_uncapped"):
        ours = evo.MLH04(process, 6).gaps_by_events(t, 4)
        assert_allclose(ours, case["gap_by_event_count"], rtol=0, atol=case["abs_tol"])


def test_mlh04_against_holmes_capped_enumeration():
    """His cap on intermediate lengths cannot bind with one event, and can only lose terms."""
    for process, t, case in cases("mlh_capped"):
        capped = np.array(case["gap"])
        ours = evo.MLH04(process, case["max_events"], tolerance=1e-13).gaps(t, len(capped) - 1)
        assert np.all(ours >= capped - 1e-13)
        if case["max_events"] == 1:
            assert_allclose(ours, capped, rtol=0, atol=1e-13)


def test_mlh04_rises_to_exact():
    exact = evo.Exact(BENCHMARK).gaps(0.25, 8)
    bounds = np.array(
        [evo.MLH04(BENCHMARK, events).gaps(0.25, 8) for events in (0, 1, 2, 3, 6, 12)] + [exact]
    )
    assert np.diff(bounds, axis=0).min() > -1e-12
    assert np.all(np.diff(bounds.sum(axis=(1, 2))) > 1e-7)
    assert_allclose(evo.MLH04(BENCHMARK, events=10**9).gaps(0.25, 8), exact, rtol=0, atol=1e-10)


def test_mlh04_is_a_sum_of_trajectories():
    lam, mu, x, y = LOPSIDED.parameters
    # Two events leave no trace if k residues are inserted and the same k deleted.
    paths = sum(
        evo.trajectory_probability(
            (lam + mu) * np.array([1, k + 1, 1]),
            [lam * (1 - x) * x ** (k - 1), mu * (1 - y) * y ** (k - 1)],
            0.8,
        )
        for k in range(1, 40)
    )
    assert evo.MLH04(LOPSIDED).gaps_by_events(0.8, 0)[2, 0, 0] == pytest.approx(paths, rel=1e-10)


def test_trajectories():
    for case in raw_cases("trajectory"):
        ours = evo.trajectory_probability(case["exit_rates"], case["jump_rates"], case["t"])
        assert ours == pytest.approx(case["probability"], rel=1e-10, abs=0)


@pytest.mark.parametrize(("jumps", "t"), [(0, 0), (3, 0), (3, 1e-5), (40, 0.01), (250, 100)])
def test_a_trajectory_of_equal_rates_is_poisson(jumps, t):
    ours = evo.trajectory_probability([2.0] * (jumps + 1), [2.0] * jumps, t)
    assert ours == pytest.approx(poisson.pmf(jumps, 2 * t), rel=1e-10, abs=0)


def test_a_trajectory_with_very_different_rates():
    assert evo.trajectory_probability([1e12, 1], [1e12], 2) == pytest.approx(np.exp(-2), rel=1e-10)


def test_bad_trajectories():
    with pytest.raises(ValueError, match="one more exit rate"):
        evo.trajectory_probability([1, 2], [1, 1], 1)
    with pytest.raises(ValueError, match="above its exit rate"):
        evo.trajectory_probability([1, 2], [3], 1)


def test_statistics_give_the_gradient_of_the_log_probability():
    deleted, inserted, times = (
        [0, 3, 0, 2, 45, 1],
        [0, 0, 4, 5, 1, 60],
        [0.5, 0.5, 0.01, 1.0, 0.3, 0.2],
    )
    point = np.array(LOPSIDED.parameters)

    def logs(point):
        return np.log(evo.Exact(evo.GGI(*point)).statistics(deleted, inserted, times).probability)

    found, (lam, mu, x, y) = evo.Exact(LOPSIDED).statistics(deleted, inserted, times), point
    gradient = [
        found.insertions / lam - found.exposure,
        found.deletions / mu - found.exposure,
        (found.inserted_length - found.insertions) / x - found.insertions / (1 - x),
        (found.deleted_length - found.deletions) / y - found.deletions / (1 - y),
    ]
    assert_allclose(
        gradient,
        [(logs(point + h) - logs(point - h)) / 2e-5 for h in 1e-5 * np.eye(4)],
        rtol=1e-6,
        atol=1e-6,
    )


def test_statistics_keep_the_digits_of_rare_gaps():
    process, deleted, inserted = evo.GGI(0.1, 0.2, 0, 0), [30, 0, 12], [0, 25, 12]
    found = evo.Exact(process).statistics(deleted, inserted, 0.5).probability
    assert_allclose(np.log(found), evo.TKF91(process).log_gap(deleted, inserted, 0.5), atol=1e-6)


def test_statistics_of_a_vast_gap_are_refused_at_once():
    with pytest.raises(ValueError, match="cannot follow a gap of 1000000 deleted"):
        evo.Exact(evo.HOMSTRAD).statistics(10**6, 10**6, 1)
