"""Clusters a register's worth of careers on all cores, and prints the time and the peak memory.

python benches/typology_sizes.py pam      # 100,000 distinct careers, on the full matrix
python benches/typology_sizes.py clara    # 1,000,000 careers
"""

import argparse
import resource
import sys
import time

import indelta as idl
from workloads import careers, mvdanes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("size", choices=("pam", "clara"))
    parser.add_argument("-k", type=int, default=8)
    options = parser.parse_args()
    seqs = careers(1_000_000) if options.size == "clara" else careers(120_000).unique()[0][:100_000]
    start = time.perf_counter()
    result = idl.cluster(seqs, idl.OM(mvdanes()), options.k)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    print(result)
    print(f"{len(seqs.unique()[0]):,} distinct careers: {seconds:.1f} s, {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
