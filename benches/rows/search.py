"""Looking up typos."""

import random
import string
from functools import partial

import numpy as np
from harness import Race, close
from workloads import words

import indelta as idl


def typos(corpus, count):
    """Words with one or two random edits."""
    rng = random.Random(2)
    queries = []
    for word in rng.sample(corpus, count):
        for _ in range(rng.randint(1, 2)):
            at, letter = rng.randrange(len(word) or 1), rng.choice(string.ascii_lowercase)
            new, dropped = rng.choice([(letter, 1), (letter, 0), ("", 1)])
            word = word[:at] + new + word[at + dropped :]
        queries.append(word)
    return queries


def same_distances(ours, theirs):
    for found, matches in zip(ours[0], theirs, strict=True):
        close(found, sorted(match[1] for match in matches))


def same_as_scan(measure, queries, corpus, radius):
    def agree(ours, _):
        scan = idl.cdist(queries[:100], corpus, measure)
        for found, row in zip(ours[0], scan, strict=False):
            close(found, np.sort(row[row <= radius]))

    return agree


def row_K():
    from rapidfuzz import distance, process

    corpus = words(64_000)
    queries = typos(corpus, 1000)
    matcher = process.Matcher(corpus, scorer=distance.Levenshtein.distance)
    plain, keyboard = (
        idl.Index(corpus, idl.Levenshtein()),
        idl.Index(corpus, idl.OM(idl.Costs.keyboard())),
    )

    def race(workload, ours, target, agree, **options):
        def theirs():
            return [matcher.extract(query, **options) for query in queries]

        return Race(
            workload,
            partial(ours, workers=1),
            "RapidFuzz",
            theirs,
            len(queries),
            target=target,
            agree=agree,
        )

    within_two = {"score_cutoff": 2, "limit": None}
    yield race(
        "Radius 2 in 64,000 words",
        partial(plain.radius_neighbors, queries, 2),
        4,
        same_distances,
        **within_two,
    )
    yield race("The 5 nearest", partial(plain.kneighbors, queries, 5), 4, same_distances, limit=5)
    yield race(
        "Keyboard costs at radius 6, against unit costs at 2",
        partial(keyboard.radius_neighbors, queries, 6),
        2,
        same_as_scan(keyboard.measure, queries, corpus, 6),
        **within_two,
    )


def row_million():
    rng, parts = random.Random(3), words(64_000)
    corpus = [rng.choice(parts)[:6] + rng.choice(parts)[-4:] for _ in range(1_000_000)]
    queries, measure = typos(corpus, 256), idl.OM(idl.Costs.keyboard())
    index = idl.Index(corpus, measure)
    yield Race(
        "Keyboard costs at radius 2 in 1,000,000 strings",
        lambda: index.radius_neighbors(queries, 2, workers=1),
        "our own `cdist`",
        lambda: idl.cdist(queries, index.seqs, measure, dtype="uint8", workers=1),
        len(queries),
        target=5,
        agree=lambda ours, scan: close(np.concatenate(ours[0]).sum(), scan[scan <= 2].sum()),
    )
