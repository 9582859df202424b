"""From the names that a caller gives to the positions of columns."""

from __future__ import annotations

import fnmatch
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property

from indelta.data.labels import canonical, listed


class MissingColumnError(ValueError):
    pass


class Header:
    """Names match as they are, or else without regard to case, spaces and how 1 is spelled."""

    def __init__(self, names: Sequence[Hashable]) -> None:
        self.names = names
        self._exact: dict[Hashable, list[int]] = defaultdict(list)
        self._loose: dict[Hashable, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            self._exact[name].append(position)
            self._loose[_loose(name)].append(position)

    def __contains__(self, name: Hashable) -> bool:
        return _loose(name) in self._loose

    def position(self, name: Hashable) -> int:
        positions = self._exact.get(name) or self._loose.get(_loose(name))
        if not positions:
            raise self._missing(name)
        if len(positions) > 1:
            raise ValueError(f"{len(positions)} columns are named {name!r}")
        return positions[0]

    def positions(self, columns: str | Iterable[Hashable], taken: Collection[int]) -> list[int]:
        """Of "rest", names, ranges FIRST:LAST and patterns with *, but never those `taken`."""
        if isinstance(columns, str):
            if columns == "rest":
                return [position for position in self._order if position not in taken]
            columns = [columns] if columns in self or self._range(columns) else columns.split(",")
        found: list[int] = []
        for item in columns:
            if item in self or not isinstance(item, str):
                found.append(self.position(item))
                if found[-1] in taken:
                    raise ValueError(
                        f"the column {item!r} cannot hold both states and ids or weights"
                    )
            elif several := self._range(item) or self._matching(item):
                found += [position for position in several if position not in taken]
            else:
                raise self._missing(next((end for end in item.split(":") if end not in self), item))
        if len(set(found)) < len(found):
            repeated = next(at for count, at in enumerate(found) if at in found[:count])
            raise ValueError(f"columns= names {self.names[repeated]!r} twice")
        return found

    def is_loose(self, columns: str | Iterable[Hashable]) -> bool:
        """Whether `columns` is "rest" or one pattern, either of which may take in too much."""
        if not isinstance(columns, str):
            return False
        return columns == "rest" or (columns not in self and bool(self._matching(columns)))

    @cached_property
    def _order(self) -> list[int]:
        """The positions in time order: a pivot that sorts names as text leaves t1, t10, t2."""
        families: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for position, name in enumerate(self.names):
            if parts := re.fullmatch(r"(.*\D|)(0|[1-9][0-9]{0,8})", str(name)):
                families[parts[1]].append((parts[2], position))
        order = list(range(len(self.names)))
        for family in families.values():
            counted = sorted((int(digits), position) for digits, position in family)
            unbroken = counted[-1][0] - counted[0][0] + 1 == len(family) > 2
            if unbroken and family == sorted(family):
                for (_, place), (_, position) in zip(family, counted, strict=True):
                    order[place] = position
        return order

    def _range(self, text: str) -> list[int] | None:
        """Any colon may be the one that parts the ends, since times of day hold colons too."""
        for colon in (at for at, character in enumerate(text) if character == ":"):
            if text[:colon] in self and text[colon + 1 :] in self:
                ends = text[:colon], text[colon + 1 :]
                first, last = (self._order.index(self.position(end)) for end in ends)
                between = self._order[min(first, last) : max(first, last) + 1]
                return between if first <= last else between[::-1]
        return None

    def _matching(self, pattern: str) -> list[int]:
        pattern = pattern.strip().casefold()
        names = [str(name).casefold() for name in self.names]
        return [at for at in self._order if fnmatch.fnmatchcase(names[at], pattern)]

    def _missing(self, name: Hashable) -> MissingColumnError:
        import difflib

        close = difflib.get_close_matches(str(name), [str(own) for own in self.names], n=1)
        hint = f" (is it {close[0]!r}?)" if close and len(self.names) > 1 else ""
        if len(self.names) == 1:
            hint = " (if the separator was missed, name it with sep=)"
        return MissingColumnError(
            f"there is no column {name!r}{hint}; the columns are {listed(self.names)}"
        )


def _loose(name: Hashable) -> str:
    return str(canonical(name)).casefold()
