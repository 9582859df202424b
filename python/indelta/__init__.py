"""How far apart are these sequences, and can that number be trusted?"""

from indelta import datasets
from indelta._native import VERSION as __version__
from indelta._native import instruction_set
from indelta.data import Sequences, read

__all__ = ["Sequences", "__version__", "datasets", "instruction_set", "read"]
