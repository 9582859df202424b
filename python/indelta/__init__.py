"""How far apart are these sequences, and can that number be trusted?"""

import lazy_loader

from indelta._native import VERSION

__version__ = VERSION

# The public names are listed in `__init__.pyi`, and each module loads when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
