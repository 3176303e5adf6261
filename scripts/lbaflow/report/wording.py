"""Numbers and lists as they appear in sentences and tables."""

import math
from collections.abc import Sequence
from numbers import Integral

MISSING = "\N{EN DASH}"
MAX_LISTED = 8
GROUP_VALUES = {
    "mean": "the typical person, who has each parameter at its population's mean",
    "location": "the typical person, who has each parameter at its population's location",
}


def number(value: float) -> str:
    """Counts in full, and other numbers to about three digits."""
    size = abs(value)
    if isinstance(value, Integral):
        return f"{value:,}"
    if math.isnan(value):
        return MISSING
    if size >= 1e9 or 0 < size < 0.001:
        return f"{value:.1e}"
    return f"{value:,.{decimals(size)}f}"


def decimals(size: float) -> int:
    return 1 if size >= 100 else 2 if size >= 1 or size == 0 else 3


def interval(low: float, high: float) -> str:
    return f"[{number(low)}, {number(high)}]"


def odds(log_odds: float, is_bound: bool = False) -> str:
    """X of "X to 1", in whichever direction is favoured, to two digits. A bound is rounded down."""
    value = math.exp(abs(log_odds))
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    rounded = (math.floor if is_bound else round)(value / unit) * unit
    return f"{'> ' * is_bound}{rounded:,.{int(rounded < 10)}f}"


def listing(items: Sequence[str], at_most: int = MAX_LISTED, separator: str = ", ") -> str:
    """As in a, b and c; cut short with a count if it is long."""
    if len(items) > at_most + 1:
        items = [*items[:at_most], f"{len(items) - at_most:,} more"]
    last = " and " if separator == ", " else separator
    return last.join(filter(None, [separator.join(items[:-1]), *items[-1:]]))


def count(n: int, singular: str, plural: str = "") -> str:
    return f"{n:,} {singular if n == 1 else plural or singular + 's'}"


def people(subjects: Sequence[str]) -> str:
    return f"{count(len(subjects), 'person', 'people')} ({listing(subjects)})"


def whole(items: Sequence[str]) -> str:
    """A listing that leaves nothing out."""
    return listing(items, len(items))
