"""The life-course measures beyond OM, on the careers of row A."""

import contextlib
import io
import os
import sys
import types
from functools import cache, partial

import numpy as np
from scipy.spatial.distance import squareform

import indelta as idl
import traminer
from harness import Race, close
from workloads import careers, mvdanes, pairs


def against_traminer(workload, make, method, target):
    seqs = careers()
    return Race(
        workload,
        lambda: idl.pdist(seqs, make(seqs), workers=1),
        "TraMineR",
        cache(partial(traminer.seqdist, seqs, f'method = "{method}"')),
        pairs(len(seqs)),
        target=target,
    )


def sequenzo_call(seqs, costs, method, options):
    os.environ["OMP_NUM_THREADS"] = "1"
    # On import it would ask the network for a newer version.
    sys.modules["sequenzo.version_check"] = types.ModuleType("version_check")
    import pandas as pd
    import sequenzo

    frame = pd.DataFrame(list(seqs)).rename(columns=str)
    with contextlib.redirect_stdout(io.StringIO()):
        data = sequenzo.SequenceData(frame, time=list(frame.columns), states=list(seqs.states))
    if costs is not None:
        matrix = np.array([[costs[a, b] for b in seqs.states] for a in seqs.states])
        options = {"sm": matrix, "indel": costs.indel, **options}

    def call():
        with contextlib.redirect_stdout(io.StringIO()):
            return sequenzo.get_distance_matrix(data, method=method, full_matrix=False, **options)

    return call


def against_sequenzo(workload, make, method, *, costs=None, sample=2000, departs=False, **options):
    """Sequenzo does the first `sample` careers. Where its values depart from TraMineR's, ours are
    checked against TraMineR's."""
    seqs = careers()

    def agree(ours, theirs):
        if departs:
            given = "".join(f", {name} = {value!r}" for name, value in options.items())
            arguments = f'method = "{method}", sm = sm, indel = {costs.indel}{given}'
            theirs = traminer.seqdist(seqs[:sample], arguments, costs).value
        close(squareform(squareform(ours)[:sample, :sample]), theirs)

    return Race(
        workload,
        lambda: idl.pdist(seqs, make(seqs), workers=1),
        "Sequenzo",
        sequenzo_call(seqs[:sample], costs, method, options),
        pairs(len(seqs)),
        pairs(sample),
        target=5,
        agree=agree,
    )


def row_H():
    yield against_traminer("XTS", lambda _: idl.XTS(), "SVRspell", 20)


def row_M():
    """Sequenzo is the faster peer for every measure but dynamic Hamming, on which it crashes."""
    costs = mvdanes()
    edits = partial(against_sequenzo, costs=costs, sample=200)
    yield edits("Localised OM", lambda _: idl.OMLocal(costs, traminer=True), "OMloc")
    yield edits(
        "Spell-length-sensitive OM",
        lambda _: idl.OMSpellLength(costs),
        "OMslen",
        departs=True,
        link="mean",
        h=0.5,
    )
    yield edits(
        "OM of transitions",
        lambda _: idl.OMTransitions(costs, origin_weight=0.5),
        "OMstran",
        transindel="constant",
        otto=0.5,
    )
    yield edits("TWED", lambda _: idl.TWED(costs), "TWED", nu=0.5, h=0.5)
    yield against_sequenzo("OM of spells", lambda _: idl.OMSpell(costs), "OMspell", costs=costs)
    yield against_sequenzo("Hamming with costs", lambda _: idl.Hamming(costs), "HAM", costs=costs)
    yield against_traminer("Dynamic Hamming, with its costs", idl.DynamicHamming.fit, "DHD", 15)
    yield against_sequenzo("Common prefix", lambda _: idl.CommonPrefix(), "LCP")
    yield against_sequenzo("Common suffix", lambda _: idl.CommonSuffix(), "RLCP")
    yield against_sequenzo(
        "Matching subsequences", lambda _: idl.MatchingSubsequences(), "NMS", sample=50
    )
    yield against_sequenzo(
        "Shared-time subsequences", lambda _: idl.SharedTimeSubsequences(), "NMSMST"
    )
    yield against_sequenzo("Spell subsequences", lambda _: idl.SpellSubsequences(), "SVRspell")
    for name, fit, method in (
        ("χ²", idl.ChiSquare.fit, "CHI2"),
        ("Euclidean", idl.Euclidean.fit, "EUCLID"),
    ):
        yield against_sequenzo(f"{name} by month", fit, method)
        yield against_sequenzo(f"{name} by year", partial(fit, step=12), method, step=12)
