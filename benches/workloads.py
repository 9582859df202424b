"""The inputs that several rows share."""

import random
from pathlib import Path

import indelta as idl
from harness import EXAMPLES


def pairs(count):
    return count * (count - 1) // 2


def careers(count=2000):
    return idl.datasets.careers(count, 72)


def mvad():
    return idl.read(EXAMPLES / "mvad.csv", id="id", columns="Jul.93:Jun.99")


def mvdanes(indel=1.5):
    return idl.Costs.read(EXAMPLES / "mvdanes.csv", indel=indel)


def as_strings(seqs):
    """One letter for each state, in the order of `seqs.states`."""
    letters = {state: chr(ord("a") + code) for code, state in enumerate(seqs.states)}
    return ["".join(map(letters.get, row)) for row in seqs]


def words(count, seed=0):
    """Lower-case words of Debian's `wamerican`, in random order."""
    lines = Path("/usr/share/dict/american-english").read_text(encoding="utf-8").split()
    plain = [word for word in lines if word.isascii() and word.isalpha() and word.islower()]
    return random.Random(seed).sample(plain, min(count, len(plain)))


def million_strings():
    rng, parts = random.Random(3), words(64_000)
    return [rng.choice(parts)[:6] + rng.choice(parts)[-4:] for _ in range(1_000_000)]
