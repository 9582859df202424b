"""Whatever the input, a call gives a sound result or an ordinary error: never a panic or a NaN."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import indelta as idl
from indelta.data import Encoded
from indelta.measures.base import NORMS

# A panic is a BaseException, and an IndexError or a warning is a fault too.
REFUSALS = (ValueError, TypeError, MemoryError)

ORDINARY = st.sampled_from([0, 0.5, 1, 2, 3, 2**0.5])
EXTREME = st.sampled_from(
    [5e-324, 1e-300, 1e-9, 255, 2**31, 2**53, 9e99, 1e308, math.inf, -1, math.nan]
)
NUMBERS = st.one_of(ORDINARY, ORDINARY, ORDINARY, EXTREME)


@st.composite
def sequences(draw):
    kind = draw(st.sampled_from(["text", "one length", "spells"]))
    length = draw(st.integers(0, 9))
    shortest = length if kind == "one length" else 0
    rows = draw(st.lists(st.text("abc", min_size=shortest, max_size=length), max_size=7))
    weights = draw(st.none() | st.lists(ORDINARY, min_size=len(rows), max_size=len(rows)))
    seqs = idl.Sequences(rows, states="abc", weights=weights)
    if kind != "spells":
        return seqs
    codes, offsets, durations = seqs.encoded.spells()
    stretch = draw(st.sampled_from([1, 7, 0.3, 1e-9, 1e13]))
    return idl.Sequences.from_encoded(Encoded(codes, offsets, durations * stretch), "abc")


def some_costs(draw):
    upper = [[draw(NUMBERS) if a < b else 0 for b in range(3)] for a in range(3)]
    lower = np.transpose(upper) if draw(st.integers(0, 4)) else np.tri(3, k=-1) * draw(ORDINARY)
    indel = draw(NUMBERS | st.lists(NUMBERS, min_size=3, max_size=3))
    gap_open = draw(NUMBERS) if draw(st.integers(0, 4)) == 4 else 0
    return idl.Costs(upper + lower, "abc", indel=indel, gap_open=gap_open)


def some_measure(draw, seqs):
    def number():
        return draw(NUMBERS)

    norm = {"norm": draw(st.none() | st.sampled_from(NORMS))}
    makers = [
        lambda: idl.OM(some_costs(draw), **norm),
        lambda: idl.OM(some_costs(draw)),
        lambda: idl.Hamming(some_costs(draw), **norm),
        lambda: idl.LCS(**norm),
        lambda: idl.CommonSuffix(**norm),
        lambda: idl.OMSpell(some_costs(draw), expansion=number(), power=number(), **norm),
        lambda: idl.OMLocal(some_costs(draw), expansion=number(), context=number(), **norm),
        lambda: idl.OMSpellLength(some_costs(draw), exponent=number(), **norm),
        lambda: idl.OMTransitions(some_costs(draw), origin_weight=number(), **norm),
        lambda: idl.TWED(some_costs(draw), stiffness=number(), penalty=number(), **norm),
        lambda: idl.MatchingSubsequences(length_weights=number()),
        lambda: idl.SharedTimeSubsequences(power=number()),
        lambda: idl.SpellSubsequences(length_weights=[number(), number()], power=number()),
        lambda: idl.OM(idl.Costs.transition_rates(seqs)),
        lambda: idl.DynamicHamming.fit(seqs),
        lambda: idl.ChiSquare.fit(seqs),
        lambda: idl.Euclidean.fit(seqs),
    ]
    return makers[draw(st.integers(0, len(makers) - 1))]()


@settings(max_examples=1000)
@given(sequences(), st.data())
def test_a_distance_is_a_number_that_the_other_rows_do_not_change(seqs, data):
    with suppress(*REFUSALS):
        measure = some_measure(data.draw, seqs)
        square = idl.cdist(seqs, seqs, measure)
        assert np.all(square >= 0)
        assert not square.diagonal().any()
        assert_allclose(idl.cdist(seqs[:1], seqs[-1:], measure), square[:1, -1:], rtol=1e-9)
        assert_array_equal(idl.cdist(seqs, seqs, pickle.loads(pickle.dumps(measure))), square)


@settings(max_examples=150)
@pytest.mark.parametrize(
    "job",
    [
        lambda seqs, measure, draw: idl.Index(seqs, measure).kneighbors(
            None, draw(st.integers(0, 4))
        ),
        lambda seqs, measure, draw: idl.Index(seqs, measure).pairs(draw(NUMBERS)),
        lambda seqs, measure, draw: idl.pdist(
            seqs, measure, dtype=draw(st.sampled_from(["f4", "u1", "i8"]))
        ),
        lambda seqs, measure, draw: idl.audit(measure, on=seqs),
        lambda seqs, measure, draw: idl.cluster(
            seqs,
            measure,
            draw(st.integers(0, 4)),
            method=draw(st.sampled_from(["pam", "ward", "clara"])),
        ),
        lambda seqs, measure, draw: idl.sweep(
            seqs, some_costs(draw), draw(st.none() | st.lists(NUMBERS, max_size=3))
        ),
        lambda seqs, measure, draw: idl.align(draw(st.text("abc")), draw(st.text("abc")), measure),
        lambda seqs, measure, draw: idl.indel_curve(
            draw(st.text("abc")), draw(st.text("abc")), some_costs(draw)
        ),
        lambda seqs, measure, draw: idl.audit(idl.OM(some_costs(draw).closure())),
    ],
    ids=["nearest", "pairs", "dtype", "audit", "cluster", "sweep", "align", "curve", "closure"],
)
@given(seqs=sequences(), data=st.data())
def test_a_job_ends_in_a_result_or_a_refusal(job, seqs, data):
    with suppress(*REFUSALS):
        assert repr(job(seqs, some_measure(data.draw, seqs), data.draw))


def test_one_measure_serves_threads_and_joblib(mvad):
    measure, parts = idl.OM(idl.Costs.transition_rates(mvad)), [mvad[k::4] for k in range(4)]
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(idl.pdist, parts, [measure] * 4))
    spawned = joblib.Parallel(2)(joblib.delayed(idl.pdist)(part, measure) for part in parts)
    assert_array_equal(threaded, [idl.pdist(part, measure) for part in parts])
    assert_array_equal(spawned, threaded)
