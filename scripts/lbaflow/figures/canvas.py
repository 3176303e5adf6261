"""A page that is drawn on in inches from its top left corner, with a handful of artists however much it holds."""

import textwrap
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from lbaflow.figures.panel import Shape

LINE_SPACING = 1.25


def text_width(text: str, size: float) -> float:
    """Inches, estimated on the generous side: measuring would cost as much as drawing."""
    ems = sum(0.4 if c in " .,:;'ijlt[]()fr-" else 1 if c in "mwMW%@&<>" or ord(c) > 0x2FF else 0.66 for c in text)
    return ems * size / 72


def line_height(size: float) -> float:
    return LINE_SPACING * size / 72


def wrap(text: str, width: float, size: float, max_lines: int = 3) -> list[str]:
    """The lines that fit a width in inches. Each given line becomes at most `max_lines`."""
    lines = []
    for given in text.splitlines():
        for length in range(len(given), 3, -1):
            wrapped = textwrap.wrap(given, length, max_lines=max_lines, placeholder="…")
            if all(text_width(line, size) <= width for line in wrapped):
                break
        else:
            wrapped = [given]
        lines += wrapped
    return lines


class Canvas:
    def __init__(self) -> None:
        self._shapes: list[Shape] = []
        self._texts: list[tuple[float, float, str, dict[str, Any]]] = []

    def draw(self, shape: Shape) -> None:
        self._shapes.append(shape)

    def write(self, x: float, y: float, text: str, size: float, ha: str = "center", **style: Any) -> None:
        """One line whose middle is at height `y`. It is never read as mathtext."""
        self._texts.append((x, y + 0.35 * size / 72, text, {"size": size, "ha": ha, "parse_math": False, **style}))

    def write_lines(self, x: float, top: float, lines: list[str], size: float, ha: str = "center") -> float:
        """Returns the height just below them."""
        for i, line in enumerate(lines):
            self.write(x, top + (i + 0.5) * line_height(size), line, size, ha)
        return top + len(lines) * line_height(size)

    def figure(self, width: float, height: float) -> Figure:
        figure = Figure(figsize=(width, height), facecolor="white")
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        areas = [shape for shape in self._shapes if shape.kind == "area"]
        fills = [to_rgba(area.colour, area.weight) for area in areas]
        axes.add_collection(PolyCollection([area.xy for area in areas], facecolors=fills, linewidths=0), autolim=False)
        for kind, dashes in (("line", "solid"), ("dashed", (0, (3, 1.6)))):
            lines = [shape for shape in self._shapes if shape.kind == kind]
            if lines:
                _, paths, colours, widths = zip(*lines, strict=True)
                axes.add_collection(LineCollection(paths, colors=colours, linewidths=widths, linestyles=dashes), False)
        points = defaultdict(list)
        for shape in self._shapes:
            if shape.kind in ("filled", "open"):
                points[shape.colour, shape.colour if shape.kind == "filled" else "white"].append(shape.xy)
        for (edge, face), xy in points.items():
            axes.plot(*np.concatenate(xy).T, "o", ms=3.2, mew=0.7, mec=edge, mfc=face, scalex=False, scaley=False)
        for x, y, text, text_style in self._texts:
            figure.text(x / width, 1 - y / height, text, **text_style)
        return figure
