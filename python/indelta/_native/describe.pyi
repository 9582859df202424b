import numpy as np
from numpy.typing import NDArray

from . import Corpus, Run

def indicators(corpus: Corpus, ignored: int | None, run: Run) -> NDArray[np.float64]: ...
