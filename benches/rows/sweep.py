"""The indel sweep."""

import numpy as np

import indelta as idl
import traminer
from harness import Race, Timed, close
from workloads import mvad, mvdanes

LOOP = """
others <- cbind(
    seqdist(seqs, "HAM", sm = sm, full.matrix = FALSE),
    seqdist(seqs, "LCS", full.matrix = FALSE),
    seqdist(seqs, "SVRspell", full.matrix = FALSE))
sapply((1:100) / 25, function(indel)
    cor(c(seqdist(seqs, "OM", sm = sm, indel = indel, full.matrix = FALSE)), others))
"""


def row_G():
    seqs, costs = mvad(), mvdanes()

    def loop():
        # TraMineR refuses the indel cost 0, so its loop is one matrix shorter.
        seconds, correlations = traminer.evaluate(LOOP, seqs, costs)
        return Timed(seconds, correlations.reshape(100, 3))

    yield Race(
        "Sweep of mvad, 101 indel costs and landmarks",
        lambda: idl.sweep(seqs, costs, np.arange(101) / 25, workers=1),
        "TraMineR",
        loop,
        target=300,
        agree=lambda ours, theirs: close(ours.table[["hamming", "lcs", "xts"]][1:], theirs),
    )
