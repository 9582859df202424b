from collections.abc import Callable
from typing import final

from . import encode as encode
from . import evolution as evolution

VERSION: str

class PairError(ValueError): ...

@final
class Run:
    def __new__(cls, workers: int, report: Callable[[int, int], object] | None) -> Run: ...

def instruction_set() -> str: ...
