"""Many proteins with affine gaps, and one long pair of DNA."""

import random
from functools import partial

import numpy as np
from scipy.spatial.distance import squareform

import indelta as idl
from harness import Race, close
from workloads import pairs

RESIDUES = "ARNDCQEGHILKMFPSTWYV"
OPEN, EXTEND = 10, 1


def proteins(count=300):
    """Unrelated proteins, their measure, and what turns their scores into its distances."""
    from Bio.Align import substitution_matrices

    draw, blosum = random.Random(0), substitution_matrices.load("BLOSUM62")
    texts = ["".join(draw.choices(RESIDUES, k=draw.randint(200, 400))) for _ in range(count)]
    measure = idl.OM(idl.Costs.from_scores(blosum, RESIDUES, gap=EXTEND, gap_open=OPEN))
    own = np.array([sum(blosum[a][a] for a in text) for text in texts])
    both = squareform(own[:, None] + own, checks=False)
    return texts, measure, lambda ours, scores: close(ours, both - 2 * np.array(scores))


def row_I():
    import pyopal

    texts, measure, agree = proteins()

    def opal():
        aligner = pyopal.Aligner("BLOSUM62", gap_open=OPEN + EXTEND, gap_extend=EXTEND)
        database = pyopal.Database(texts)
        return [
            result.score
            for row, text in enumerate(texts[:-1])
            for result in aligner.align(text, database, algorithm="nw", start=row + 1)
        ]

    one, two = (partial(idl.pdist, texts, measure, workers=workers) for workers in (1, 2))
    workload, count = "300 proteins, BLOSUM62, affine gaps", pairs(len(texts))
    yield Race(workload, one, "PyOpal", opal, count, target=3, agree=agree)
    yield Race("The same on two threads", two, "one thread", one, count, target=1.8)


def edited_pair(length=20_000, rate=0.1):
    """Random DNA, and a copy with as many substitutions as insertions and as deletions."""
    draw = random.Random(0)
    x = "".join(draw.choices("ACGT", k=length))

    def edited(base):
        other = draw.choice("ACGT".replace(base, ""))
        return draw.choice((other, base + other, "")) if draw.random() < rate else base

    return x, "".join(map(edited, x))


def row_J():
    import edlib
    import parasail

    x, y = edited_pair()
    matrix = [[0, 2, 1, 2], [2, 0, 2, 1], [1, 2, 0, 2], [2, 1, 2, 0]]
    scores = parasail.matrix_create("ACGT", 0, 0)
    for (row, column), cost in np.ndenumerate(matrix):
        scores.set_value(row, column, -int(cost))

    def distance(kernel, opening):
        return -kernel(x, y, opening + 2, 2, scores).score

    # For each, the faster of parasail's two kernels whose lanes do not overflow here.
    for gaps, opening, kernel in (
        ("linear", 0, parasail.nw_striped_32),
        ("affine", 3, parasail.nw_scan_32),
    ):
        yield Race(
            f"One DNA pair of 20,000 bases, weighted, {gaps} gaps",
            partial(idl.OM(idl.Costs(matrix, "ACGT", indel=2, gap_open=opening)), x, y),
            "parasail",
            partial(distance, kernel, opening),
            target=20,
        )
    unit = idl.Levenshtein()
    yield Race(
        "The same under unit costs",
        lambda: unit(x, y),
        "edlib",
        lambda: edlib.align(x, y)["editDistance"],
        target=1.5,
    )
    yield Race(
        "The same with its alignment",
        lambda: idl.align(x, y, unit).distance,
        "edlib",
        lambda: edlib.align(x, y, task="path")["editDistance"],
    )
