"""Times the library on shapes that nothing was tuned to, to find its slowest corners.

    python benches/wide.py distances | jobs | commands

`distances` sets Levenshtein beside RapidFuzz, and gives OM's cell rate under real-valued costs.
`jobs` runs each public function at two sizes, ten times apart. `commands` runs each subcommand.
"""

import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import indelta as idl
from harness import EXAMPLES, best_time, close, duration, rounded
from workloads import as_strings, careers, mvdanes, words

RANDOM = np.random.default_rng(7)


def texts(lengths, states, first=0x61):
    return ["".join(map(chr, first + RANDOM.integers(states, size=length))) for length in lengths]


def shapes():
    uneven = np.exp(RANDOM.uniform(1, 9.2, 240)).astype(int)
    repeated = texts([72], 6) * 2000
    yield "Length 3, 26 states", texts([3] * 2000, 26), texts([3] * 2000, 26)
    yield "Length 72, 2 states", texts([72] * 700, 2), texts([72] * 700, 2)
    yield "Length 72, 300 states", texts([72] * 700, 300), texts([72] * 700, 300)
    yield "Length 1,000, 4 states", texts([1000] * 128, 4), texts([1000] * 64, 4)
    yield "Length 10,000, 4 states", texts([10_000] * 8, 4), texts([10_000] * 8, 4)
    yield "Length 1,000, 300 states", texts([1000] * 128, 300), texts([1000] * 64, 300)
    yield "Lengths 3 to 10,000", texts(uneven[:200], 20), texts(uneven[200:], 20)
    yield "All duplicates", repeated, repeated.copy()
    yield "Length 8, 3,000 Chinese characters", *(texts([8] * 2000, 3000, 0x4E00) for _ in "ab")
    yield (
        "One word against a million",
        ["example"],
        [a + b[:2] for a in words(1000) for b in words(1000, 1)],
    )
    yield "Ten words against ten", words(10), words(10, 1)


def distances():
    from rapidfuzz import distance, process

    print("| Shape | Levenshtein, a pair | RapidFuzz | Ratio | Real costs, GCUPS |")
    print("| --- | --: | --: | --: | --: |")
    unit, real = idl.Levenshtein(), idl.OM(idl.Costs(2**0.5, indel=1))
    for name, a, b in shapes():
        ours, graded = (
            best_time(partial(idl.cdist, a, b, m, workers=1), 0.15) for m in (unit, real)
        )
        theirs = best_time(partial(process.cdist, a, b, scorer=distance.Levenshtein.distance), 0.15)
        close(ours.value, theirs.value)
        times = (duration(timed.seconds / len(a) / len(b)) for timed in (ours, theirs))
        rate = sum(map(len, a)) * sum(map(len, b)) / graded.seconds / 1e9
        ratio = rounded(theirs.seconds / ours.seconds)
        print(f"| {name} | {' | '.join(times)} | {ratio}× | {rounded(rate)} |", flush=True)


def jobs():
    costs = mvdanes()
    om, one = idl.OM(costs), {"workers": 1}
    linear = {
        "Sequences from lists": lambda s: partial(idl.Sequences, list(map(list, as_strings(s)))),
        "unique": lambda s: s.unique,
        "to_frame": lambda s: s.to_frame,
        "Costs.transition_rates": lambda s: partial(idl.Costs.transition_rates, s),
        "DynamicHamming.fit": lambda s: partial(idl.DynamicHamming.fit, s),
        "ChiSquare.fit": lambda s: partial(idl.ChiSquare.fit, s),
        "describe.indicators": lambda s: partial(idl.describe.indicators, s),
        "describe.state_distribution": lambda s: partial(idl.describe.state_distribution, s),
        "assign": lambda s: partial(idl.assign, s, s[:8], om, **one),
        "Index and 100 searches": lambda s: lambda: idl.Index(s, om).kneighbors(s[:100], 5, **one),
    }
    quadratic = {
        "pdist": lambda s: partial(idl.pdist, s, om, **one),
        "sweep": lambda s: partial(idl.sweep, s, costs, **one),
        "cluster": lambda s: partial(idl.cluster, s, om, 6, **one),
        "cluster, Ward": lambda s: partial(idl.cluster, s, om, 6, method="ward", **one),
        "discrepancy": lambda s: partial(idl.discrepancy, s, om, np.arange(len(s)) % 3, **one),
        "pivot_loss": lambda s: partial(idl.pivot_loss, s, om, radius=10, **one),
        "correlate": lambda s: partial(idl.correlate, *[idl.pdist(s, om)] * 2),
    }
    print("| Job | Careers | Time | At ten times as many |\n| --- | --: | --: | --: |")
    for group, count in (linear, 10_000), (quadratic, 300):
        sizes = careers(count), careers(10 * count)
        for name, job in group.items():
            small, large = (duration(best_time(job(seqs), 0.1).seconds) for seqs in sizes)
            print(f"| {name} | {count:,} | {small} | {large} |", flush=True)


def commands():
    mvad = f"{EXAMPLES}/mvad.csv --id id --columns Jul.93:Jun.99"
    costs = f"--costs {EXAMPLES}/mvdanes.csv"
    lines = {
        "--help": "",
        "pdist": f"{mvad} {costs} -o d.npy",
        "sweep": f"{mvad} {costs} --plot s.png",
        "audit": "--costs dna",
        "align": "kitten sitting",
        "search": "words.txt exampel --costs keyboard",
        "cluster": f"{mvad} {costs} -k 5 -o groups.csv",
        "plot": f"{mvad} -o index.png",
        "evolve distance": f"{EXAMPLES}/pkinase.fasta",
    }
    print("| Command | Time |\n| --- | --: |")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "words.txt").write_text("\n".join(words(64_000)))
        for name, arguments in lines.items():
            command = shlex.split(f"indelta {name} {arguments}")
            run = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
            print(f"| `indelta {name}` | {duration(best_time(run, 1).seconds)} |", flush=True)


if __name__ == "__main__":
    {"distances": distances, "jobs": jobs, "commands": commands}[sys.argv[1]]()
