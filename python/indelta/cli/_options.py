"""The kinds of option that many subcommands have."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Output = Annotated[Path | None, Parameter(alias="-o")]
# Flags have no --no- form. An optional one is None unless given, so the library's default holds.
Flag = Annotated[bool, Parameter(negative=())]
OptionalFlag = Annotated[bool | None, Parameter(negative=())]
