"""Figures from a publication, which the report shows beside ours."""

from lbaflow.config.names import Label
from lbaflow.settings import Settings


class Published(Settings):
    """Published results, shown for orientation. They never affect a fit."""

    source: str
    """Where they were published."""
    note: str = ""
    """Why ours may differ."""
    dic: dict[Label, dict[Label, float]] = {}
    """`{task: {model: DIC}}`."""
    values: dict[Label, dict[Label, dict[Label, dict[Label, float]]]] = {}
    """`{task: {model: {parameter: {group: value}}}}`."""
    odds: dict[Label, dict[Label, dict[Label, float]]] = {}
    """`{task: {model: {parameter: odds}}}`, between the first two groups, in either direction."""
