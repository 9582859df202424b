"""The ways in which a table can hold sequences."""

from indelta.data.layouts.layout import Layout, Parsed
from indelta.data.layouts.long import Long
from indelta.data.layouts.spells import Spells
from indelta.data.layouts.wide import Text, Wide

__all__ = ["Layout", "Long", "Parsed", "Spells", "Text", "Wide"]
