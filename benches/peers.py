"""Times indelta beside its peers, checks that their values agree, and prints the ratios.

    python benches/peers.py          # every row
    python benches/peers.py A C      # some rows

Each module in `rows/` has a function `row_X` for each of its rows, which yields `Race`s.
"""

import argparse
import importlib
import pkgutil

import indelta
import rows


def main():
    modules = [
        importlib.import_module(f"rows.{m.name}") for m in pkgutil.iter_modules(rows.__path__)
    ]
    known = {
        name.removeprefix("row_"): row
        for module in modules
        for name, row in vars(module).items()
        if name.startswith("row_")
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", help=f"any of: {' '.join(sorted(known))}")
    chosen = parser.parse_args().rows or sorted(known)
    if unknown := set(chosen) - set(known):
        parser.error(f"there is no row {', '.join(unknown)}")
    print(f"indelta {indelta.__version__} on {indelta.instruction_set()}\n")
    print("| Row | Workload | indelta | Peer | Peer's time | Ratio | Target |")
    print("| --- | --- | --: | --- | --: | --: | --: |")
    for name in chosen:
        for race in known[name]():
            print(f"| {name} | {race.table_row()} |", flush=True)


if __name__ == "__main__":
    main()
