"""Headings and legends that several figures share."""

from collections.abc import Sequence

from lbaflow.figures.grid import Key
from lbaflow.figures.panel import Kind
from lbaflow.figures.style import group_colour


def heading(what: str, title: str, shown: int = 0, available: int = 0, chosen: str = "") -> str:
    """What a figure shows, of which model, and whether it leaves panels out."""
    text = f"{what}: {title}" if title else what
    return f"{text} (the {shown} {chosen} of {available:,})" if shown < available else text


def group_keys(groups: Sequence[str], style: Kind) -> list[Key]:
    """One group alone needs no key."""
    return [Key(group, group_colour(i), style) for i, group in enumerate(groups)] if len(groups) > 1 else []
