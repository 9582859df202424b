"""The life-course measures beyond OM, on the careers of row A."""

from functools import cache, partial

import indelta as idl
import traminer
from harness import Race
from workloads import careers, pairs


def row_H():
    seqs = careers()
    yield Race(
        "XTS",
        partial(idl.pdist, seqs, idl.XTS(), workers=1),
        "TraMineR",
        cache(partial(traminer.seqdist, seqs, 'method = "SVRspell"')),
        pairs(len(seqs)),
        target=20,
    )
