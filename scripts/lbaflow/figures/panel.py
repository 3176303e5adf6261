"""One panel of a grid: what is drawn in it, in the units of the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

Limits = tuple[float, float]
Kind = Literal["line", "dashed", "filled", "open", "area"]


class Shape(NamedTuple):
    kind: Kind
    xy: NDArray[np.float64]
    """(point, 2). An infinite coordinate stands for the panel's edge."""
    colour: str
    weight: float = 1.0
    """A line's width in points, or an area's opacity."""


@dataclass
class Panel:
    title: str
    limits: tuple[Limits | None, Limits | None] = (None, None)
    labels: tuple[Mapping[float, str] | None, Mapping[float, str] | None] = (None, None)
    shapes: list[Shape] = field(default_factory=list)

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, dashed: bool = False, width: float = 1) -> None:
        self._add("dashed" if dashed else "line", x, y, colour, width)

    def points(self, x: ArrayLike, y: ArrayLike, colour: str, filled: bool = True) -> None:
        self._add("filled" if filled else "open", x, y, colour, 1)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, alpha: float = 0.3) -> None:
        x, low, high = np.broadcast_arrays(x, low, high)
        self._add("area", np.r_[x, x[::-1]], np.r_[high, low[::-1]], colour, alpha)

    def histogram(self, edges: ArrayLike, heights: ArrayLike, colour: str, alpha: float = 0.35) -> None:
        self.band(np.repeat(edges, 2)[1:-1], 0, np.repeat(heights, 2), colour, alpha)

    def vertical(self, x: float, colour: str, dashed: bool = False, width: float = 1) -> None:
        self.line(x, [-np.inf, np.inf], colour, dashed, width)

    def horizontal(self, y: float, colour: str, dashed: bool = False, width: float = 1) -> None:
        self.line([-np.inf, np.inf], y, colour, dashed, width)

    def _add(self, kind: Kind, x: ArrayLike, y: ArrayLike, colour: str, weight: float) -> None:
        xy = np.column_stack(np.broadcast_arrays(np.atleast_1d(x), y)).astype(float)
        if len(xy):
            self.shapes.append(Shape(kind, xy, colour, weight))

    def extent(self, axis: int) -> Limits:
        """The stated limits, or else the range of what is drawn with a margin."""
        if stated := self.limits[axis]:
            return stated
        values = np.concatenate([[], *(shape.xy[:, axis] for shape in self.shapes)])
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        margin = 0.05 * (high - low) or 0.05 * abs(high) or 1
        return low - margin, high + margin

    def ticks(self, axis: int, limits: Limits, intervals: int) -> dict[float, str]:
        if (stated := self.labels[axis]) is not None:
            return dict(stated)
        values = MaxNLocator(intervals, steps=[1, 2, 5, 10]).tick_values(*limits)
        slack = 1e-9 * (limits[1] - limits[0])
        return {
            value: f"{0 if abs(value) < slack else value:.7g}".replace("-", "\N{MINUS SIGN}")
            for value in values
            if limits[0] - slack <= value <= limits[1] + slack
        }
