"""The `indelta` command: one module per subcommand, each a thin layer over the library."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

import indelta
from indelta.cli._targets import check_targets

BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141

app = App(
    name="indelta",
    help="How far apart are these sequences, and can that number be trusted?",
    version=lambda: f"indelta {indelta.__version__} ({indelta.instruction_set()})",
    default_parameter=Parameter(negative_iterable=()),
)
for name, target, summary in (
    ("pdist", "pdist", "Distances between all sequences."),
    ("sweep", "sweep", "What the indel cost does to OM."),
    ("audit", "audit", "Whether a distance is a metric."),
    ("align", "align", "The edits between two sequences."),
    ("search", "search", "The nearest sequences, exactly."),
    ("cluster", "cluster", "Sort sequences into groups."),
    ("plot", "plot", "Draw sequences, together or by group."),
    ("evolve", "app", "Model insertions and deletions in DNA and proteins."),
):
    # By name, so that only the subcommand in use is imported.
    app.command(f"indelta.cli.{name}:{target}", name=name, help=summary)


def run(arguments: Sequence[str] | None = None) -> int:
    """Runs one command line and returns its exit status."""
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        check_targets(bound.arguments)
        return int(command(*bound.args, **bound.kwargs) or 0)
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
