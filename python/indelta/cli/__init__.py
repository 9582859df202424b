"""The `indelta` command: one module per subcommand, each a thin layer over the library."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

import indelta

BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141

app = App(
    name="indelta",
    help="How far apart are these sequences, and can that number be trusted?",
    version=lambda: f"indelta {indelta.__version__} ({indelta.instruction_set()})",
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_value",
)
app.command("indelta.cli.align:align", name="align", help="The edits between two sequences.")
app.command(
    "indelta.cli.evolve:app",
    name="evolve",
    help="Model insertions and deletions in DNA and proteins.",
)
app.command("indelta.cli.audit:audit", name="audit", help="Whether a distance is a metric.")
app.command("indelta.cli.search:search", name="search", help="The nearest sequences, exactly.")
app.command("indelta.cli.sweep:sweep", name="sweep", help="What the indel cost does to OM.")
app.command("indelta.cli.pdist:pdist", name="pdist", help="Distances between all sequences.")
app.command("indelta.cli.cluster:cluster", name="cluster", help="Sort sequences into groups.")
app.command("indelta.cli.plot:plot", name="plot", help="Draw sequences, together or by group.")


def run(arguments: Sequence[str] | None = None) -> int:
    """Runs one command line and returns its exit status."""
    try:
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (CycloptsError, ValueError, OSError, MemoryError, ImportError) as error:
        print("indelta:", " ".join(str(error).split()), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def main() -> NoReturn:
    sys.exit(run())
