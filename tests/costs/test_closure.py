import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import floyd_warshall

import indelta as idl
from indelta import Costs
from metric_cases import PATH, random_costs

STRINGS = ["".join(s) for n in range(4) for s in itertools.product("abc", repeat=n)]


@settings(max_examples=200)
@given(random_costs())
def test_the_closure_is_triangular_idempotent_and_never_dearer(costs):
    report = costs.closure_report()
    closed = report.costs
    assert idl.audit(closed).triangular
    assert closed.closure() == closed
    assert (len(report) == 0) == idl.audit(costs).triangular
    for part in "matrix", "insertion", "deletion":
        assert np.all(getattr(closed, part) <= getattr(costs, part))
    before, after = (idl.cdist(STRINGS, STRINGS, idl.OM(each)) for each in (costs, closed))
    assert np.all(after <= before * (1 + 1e-12))
    assert report.stretch == np.inf or np.all(before <= report.stretch * after * (1 + 1e-12))


@given(random_costs())
def test_each_path_costs_what_the_report_says(costs):
    raw, closed = idl.OM(costs), idl.OM(costs.closure())
    for source, target, before, after, path in costs.closure_report():
        assert (path[0], path[-1]) == (source, target)
        assert before == pytest.approx(raw(source, target))
        assert after == pytest.approx(closed(source, target))
        assert after == pytest.approx(sum(itertools.starmap(raw, itertools.pairwise(path))))


@given(random_costs())
def test_the_symmetric_and_the_gapless_closure(costs):
    assert idl.audit(costs.closure(symmetric=True)).verdict in ("metric", "pseudo-metric")
    assert idl.audit(idl.Hamming(costs.closure(gaps=False))).triangular


def test_the_gapless_closure_ignores_cheap_indels():
    assert Costs(PATH, "abc", indel=0.25).closure(gaps=False)["a", "c"] == 2


def test_real_costs_close_as_scipy_closes_them():
    matrix = np.random.default_rng(0).random((150, 150)) * (1 - np.eye(150))
    closed = Costs(matrix, range(150), indel=9).closure()
    np.testing.assert_allclose(closed.matrix, floyd_warshall(matrix), rtol=1e-12)
    assert closed.closure() == closed


def test_an_insertion_by_way_of_another_state():
    costs = Costs({("y", "z"): 0.5}, default=9, indel=9, insertion={"z": 6, "y": 1})
    assert idl.OM(costs)("", "z") == 6
    assert idl.audit(costs).verdict == "non-metric"
    assert idl.OM(costs.closure())("", "z") == 1.5
    report = costs.closure_report()
    assert report.to_frame().to_numpy().tolist() == [["", "z", 6, 1.5, ("", "y", "z")]]
    assert "'' -> 'y' -> 'z': 1.5, not 6" in str(report)


def test_unlisted_states_are_closed_too():
    closed = Costs(9, indel=9).with_missing(1).closure()
    assert closed.is_open
    assert idl.OM(closed)("x", "y") == 2


@settings(max_examples=25)
@given(random_costs(), st.sampled_from([".csv", ".tsv", ".xlsx"]))
def test_a_written_model_reads_back(tmp_path_factory, costs, suffix):
    path = tmp_path_factory.mktemp("costs") / f"costs{suffix}"
    costs.write(path)
    assert Costs.read(path) == costs


@pytest.mark.parametrize(
    "costs",
    [
        Costs.keyboard("dvorak", gap_open=1),
        Costs.from_scores("PAM250", gap=8).closure(),
        Costs({(" ", "=1+1"): 1 / 3, (1, None): 2}, default=3, insertion=1, deletion=2),
        Costs(2, indel=1),
    ],
    ids=["keyboard", "scores", "awkward labels", "no states"],
)
def test_open_models_and_awkward_labels_read_back(tmp_path, costs):
    costs.write(tmp_path / "costs.csv")
    assert Costs.read(tmp_path / "costs.csv") == costs


def test_what_is_given_wins_over_the_file(tmp_path):
    Costs(PATH, "abc", indel=[1, 2, 3], gap_open=5).write(tmp_path / "costs.csv")
    expected = Costs([[0, 4], [4, 0]], "ca", deletion=[3, 1], insertion=7, gap_open=5)
    assert Costs.read(tmp_path / "costs.csv", states="ca", insertion=7) == expected
