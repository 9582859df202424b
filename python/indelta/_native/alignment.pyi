import numpy as np
from numpy.typing import NDArray

from . import Corpus, Costs, Run

def align(
    costs: Costs, x: Corpus, y: Corpus, run: Run
) -> tuple[float, str, NDArray[np.float64]]: ...
