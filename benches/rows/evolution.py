"""Pair HMMs, gap distributions and simulation."""

from functools import partial

import numpy as np

import indelta as idl
from harness import EXAMPLES, Race, Timed, close
from indelta import evolution as evo

HMM = evo.PairHMM(evo.H20(evo.HOMSTRAD), evo.LG())


def textbook_forward(ancestor, descendant, t):
    """Unscaled, in extended precision: the peer's model is another, so this checks our values."""
    model = HMM.substitution
    transitions, changes = HMM.model.transitions(t), model.probabilities(t) / model.frequencies
    rows, columns = ([model.alphabet.index(own) for own in side] for side in (ancestor, descendant))
    table = np.zeros((len(rows) + 2, len(columns) + 2, 3), np.longdouble)
    table[1, 1, 0] = 1
    for i, j in list(np.ndindex(len(rows) + 1, len(columns) + 1))[1:]:
        sources = table[i, j], table[i + 1, j], table[i, j + 1]
        table[i + 1, j + 1] = np.sum(sources * transitions.T, axis=1)
        table[i + 1, j + 1, 0] *= changes[rows[i - 1], columns[j - 1]]
    return float(
        np.log(table[-1, -1] @ (1 - transitions[:, 1])) + np.log(model.frequencies[columns]).sum()
    )


def row_N():
    from pyhmmer import easel, plan7

    pairs = evo.simulate_pairs(evo.HOMSTRAD, 1, evo.LG(), length=300, pairs=2000)
    ancestors, descendants = [pair.ancestor for pair in pairs], [pair.descendant for pair in pairs]
    cells = 300 * sum(map(len, descendants))

    amino = easel.Alphabet.amino()
    background = plan7.Background(amino)
    query = easel.TextSequence(name="query", sequence=ancestors[0]).digitize(amino)
    _, _, profile = plan7.Builder(amino).build(query, background)
    targets = easel.DigitalSequenceBlock(
        amino,
        [easel.TextSequence(name="target", sequence=own).digitize(amino) for own in descendants],
    )
    # Every target passes the filters before Forward, and none the one after it.
    pipeline = plan7.Pipeline(amino, F1=1, F2=1, F3=0, bias_filter=False)
    yield Race(
        "Forward, 2,000 protein pairs of 300, per 1,000 cells",
        lambda: HMM.log_likelihoods(ancestors, descendants, 1, workers=1),
        "pyhmmer",
        lambda: pipeline.search_hmm(profile, targets),
        cells / 1000,
        target=3,
        agree=lambda ours, _: close(
            ours[0], textbook_forward(ancestors[0], descendants[0], 1), 1e-13
        ),
    )

    two, one = (partial(HMM.log_likelihoods, ancestors, descendants, 1, workers=n) for n in (2, 1))
    yield Race("The same on two threads", two, "one thread", one, cells / 1000, target=1.8)

    kinases = idl.read(EXAMPLES / "pkinase.fasta")
    yield Race(
        "703 kinase divergences",
        lambda: idl.pdist(kinases, evo.Divergence(HMM), workers=1),
        "the allowance",
        partial(Timed, 1.0, None),
        target=1,
        agree=lambda ours, _: close(ours, evo.Divergence(HMM).table(kinases).t),
    )


def row_O():
    """Holmes's program is not packaged, so its times are recorded ones, from one EPYC core."""
    process = evo.GGI(1, 1, 0.5, 0.5)
    exact = evo.Exact(process).gaps(0.5, 30)
    yield Race(
        "MLH04, 3 events to length 30",
        lambda: evo.MLH04(process).gaps(0.5, 30, workers=1),
        "trajeclike (recorded)",
        partial(Timed, 5.5, None),
        target=100,
        agree=lambda ours, _: np.testing.assert_array_less(ours, exact + 1e-12),
    )
    simulate = partial(evo.simulate_gaps, process, 0.5, length=100_000, replicates=10, workers=1)
    yield Race(
        "Simulation at length 100,000, per event",
        simulate,
        "trajeclike (recorded)",
        partial(Timed, 1.0, None),
        simulate().events,
        their_count=16_000,
        target=100,
        agree=lambda ours, _: np.testing.assert_allclose(ours.frequencies, exact, atol=0.003),
    )
    finest = evo.Exact(evo.HOMSTRAD, tolerance=1e-13).gaps(1, 30)
    yield Race(
        "Exact at the HOMSTRAD rates, to length 30",
        lambda: evo.Exact(evo.HOMSTRAD).gaps(1, 30, workers=1),
        "the allowance",
        partial(Timed, 0.01, None),
        target=1,
        agree=lambda ours, _: close(ours, finest),
    )
