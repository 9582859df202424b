"""How far apart are these sequences, and can that number be trusted?"""

from indelta._native import VERSION as __version__
from indelta._native import instruction_set

__all__ = ["__version__", "instruction_set"]
