"""Checks of the numbers and choices that measures take."""

from __future__ import annotations

import math
from numbers import Real


def checked_number(value: object, name: str, *, most: float = math.inf) -> float:
    """`value` as a finite float from 0 to `most`."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not (0 <= float(value) <= most and math.isfinite(value)):
        allowed = "finite and not negative" if math.isinf(most) else f"from 0 to {most:g}"
        raise ValueError(f"{name} must be {allowed}, not {value}")
    return float(value)


def settle(measure: object, **values: object) -> None:
    """Stores checked values in the fields of a frozen measure."""
    for name, value in values.items():
        object.__setattr__(measure, name, value)


def settle_numbers(measure: object, *names: str) -> None:
    """Requires each of the named fields to be finite and not negative."""
    settle(measure, **{name: checked_number(getattr(measure, name), name) for name in names})


def settle_flags(measure: object, *names: str) -> None:
    """Requires each of the named fields to be True or False, since "FALSE" would count as true."""
    for name in names:
        if (value := getattr(measure, name)) not in (True, False):
            raise TypeError(f"{name} must be True or False, not {value!r}")
        settle(measure, **{name: bool(value)})


def require_choice(value: object, name: str, *choices: str) -> None:
    if value not in choices:
        raise ValueError(f"{name} is one of {', '.join(map(repr, choices))}, not {value!r}")
