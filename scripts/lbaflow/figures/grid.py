"""Small multiples, laid out by arithmetic. A report has thousands of panels, and as many Axes would take minutes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from lbaflow.figures.canvas import Canvas, line_height, text_width, wrap
from lbaflow.figures.panel import Kind, Limits, Panel, Shape
from lbaflow.figures.style import BLACK, LABEL_SIZE, PAGE_WIDTH, PANEL_SIZE, TICK_SIZE, TITLE_SIZE, stamp

# Inches.
MARGIN, TICK, GAP, CAVEATS_HEIGHT, KEY_WIDTH = 0.1, 0.035, 0.12, 0.2, 0.22
WIDEST_PANEL = 3.4


class Key(NamedTuple):
    """An entry of the legend."""

    label: str
    colour: str = BLACK
    style: Kind = "line"


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


@dataclass
class Grid:
    title: str
    x_label: str = ""
    y_label: str = ""
    columns: int = 4
    panel_height: float = 1.2
    share_x: bool = False
    share_y: bool = False
    legend: Sequence[Key] = ()
    caveats: Sequence[str] = ()
    panels: list[Panel] = field(default_factory=list)

    def panel(
        self,
        title: str = "",
        x_limits: Limits | None = None,
        y_limits: Limits | None = None,
        x_labels: Mapping[float, str] | None = None,
        y_labels: Mapping[float, str] | None = None,
    ) -> Panel:
        """Add the next panel. What lies beyond its limits is drawn on its edge. Empty labels mean no ticks."""
        self.panels.append(Panel(title, (x_limits, y_limits), (x_labels, y_labels)))
        return self.panels[-1]

    def figure(self) -> Figure:
        canvas, columns = Canvas(), min(self.columns, len(self.panels))
        x_limits, y_limits = self._limits(0, self.share_x), self._limits(1, self.share_y)
        y_intervals = max(3, round(self.panel_height * 3))
        y_ticks = [panel.ticks(1, limits, y_intervals) for panel, limits in zip(self.panels, y_limits, strict=True)]
        widest = max((text_width(label, TICK_SIZE) for ticks in y_ticks for label in ticks.values()), default=0)
        left = MARGIN + (line_height(LABEL_SIZE) + 0.04) * bool(self.y_label) + widest + 2 * TICK
        gap = GAP + (0.04 if self.share_y else widest + TICK)
        width = min((PAGE_WIDTH - left - 2 * MARGIN - gap * (columns - 1)) / columns, WIDEST_PANEL)
        right = left + columns * (width + gap) - gap
        page_width = right + 2 * MARGIN

        top = first_top = self._heading(canvas, page_width)
        for start in range(0, len(self.panels), columns):
            row = range(start, min(start + columns, len(self.panels)))
            titles = [wrap(self.panels[i].title, width + min(gap, 2 * MARGIN) - 0.08, PANEL_SIZE) for i in row]
            top += max(map(len, titles)) * line_height(PANEL_SIZE) + 0.03
            for i, title in zip(row, titles, strict=True):
                box = Box(left + (i - start) * (width + gap), top, width, self.panel_height)
                canvas.write_lines(
                    box.left + width / 2, top - 0.03 - len(title) * line_height(PANEL_SIZE), title, PANEL_SIZE
                )
                labelled = (not self.share_x or i + columns >= len(self.panels), not self.share_y or i == start)
                ticks = (_x_ticks(self.panels[i], x_limits[i], width), y_ticks[i])
                _draw_panel(canvas, self.panels[i], box, (x_limits[i], y_limits[i]), ticks, labelled)
            has_labels = not self.share_x or row.stop + columns > len(self.panels)
            top += self.panel_height + GAP + has_labels * line_height(TICK_SIZE)
        middle = (first_top + top - GAP) / 2
        canvas.write(MARGIN + 0.1, middle, self.y_label, LABEL_SIZE, rotation=90, rotation_mode="anchor")
        top = canvas.write_lines(
            (left + right) / 2, top - 0.04, wrap(self.x_label, right - left, LABEL_SIZE), LABEL_SIZE
        )
        figure = canvas.figure(page_width, max(top, middle + text_width(self.y_label, LABEL_SIZE) / 2) + MARGIN)
        stamp(figure, self.caveats)
        return figure

    def _limits(self, axis: int, shared: bool) -> list[Limits]:
        own = [panel.extent(axis) for panel in self.panels]
        return [(min(low for low, _ in own), max(high for _, high in own))] * len(own) if shared else own

    def _heading(self, canvas: Canvas, page_width: float) -> float:
        """Draw the title and the legend, and return where the panels start."""
        room = page_width - 2 * MARGIN
        top = canvas.write_lines(MARGIN, CAVEATS_HEIGHT, wrap(self.title, room, TITLE_SIZE), TITLE_SIZE, "left")
        x = math.inf
        for key in self.legend:
            (label,) = wrap(" ".join(key.label.split()), room - 2 * KEY_WIDTH, PANEL_SIZE, max_lines=1)
            length = KEY_WIDTH + 0.05 + text_width(label, PANEL_SIZE)
            if x + length > page_width - MARGIN:
                x, top = MARGIN, top + line_height(PANEL_SIZE) + 0.04
            _draw_key(canvas, key, x, top - 0.06)
            canvas.write(x + KEY_WIDTH + 0.05, top - 0.06, label, PANEL_SIZE, "left")
            x += length + GAP
        return top + GAP


def _x_ticks(panel: Panel, limits: Limits, width: float) -> dict[float, str]:
    """As many as have room for their labels."""
    ticks = panel.ticks(0, limits, max(3, round(width * 3)))
    kept: dict[float, str] = {}
    reach = -math.inf
    for value, label in sorted(ticks.items()):
        at, half = width * (value - limits[0]) / (limits[1] - limits[0]), text_width(label, TICK_SIZE) / 2
        if at - half > reach:
            kept[value], reach = label, at + half + 0.04
    return kept


def _draw_key(canvas: Canvas, key: Key, x: float, y: float) -> None:
    if key.style == "area":
        xy = [(x, y - 0.04), (x + KEY_WIDTH, y - 0.04), (x + KEY_WIDTH, y + 0.04), (x, y + 0.04)]
    else:
        xy = [(x, y), (x + KEY_WIDTH, y)] if key.style in ("line", "dashed") else [(x + KEY_WIDTH - 0.05, y)]
    canvas.draw(Shape(key.style, np.array(xy), key.colour, 0.4 if key.style == "area" else 1.2))


def _draw_panel(
    canvas: Canvas,
    panel: Panel,
    box: Box,
    limits: tuple[Limits, Limits],
    ticks: tuple[dict[float, str], dict[float, str]],
    labelled: tuple[bool, bool],
) -> None:
    low, high = np.array(limits).T
    bottom = box.top + box.height

    def place(xy: np.ndarray) -> np.ndarray:
        return (box.left, bottom) + np.clip((xy - low) / (high - low), 0, 1) * (box.width, -box.height)

    for shape in panel.shapes:
        canvas.draw(shape._replace(xy=place(shape.xy)))
    # The axes and their ticks are one stroke, since a PDF pays for each.
    stroke = [(box.left, box.top)]
    for value, label in sorted(ticks[1].items(), reverse=True):
        y = place(np.array([low[0], value]))[1]
        stroke += [(box.left, y), (box.left - TICK, y), (box.left, y)]
        if labelled[1]:
            canvas.write(box.left - 1.7 * TICK, y, label, TICK_SIZE, "right")
    stroke.append((box.left, bottom))
    for value, label in ticks[0].items():
        x = place(np.array([value, low[1]]))[0]
        stroke += [(x, bottom), (x, bottom + TICK), (x, bottom)]
        if labelled[0]:
            canvas.write(x, bottom + TICK + 0.065, label, TICK_SIZE)
    canvas.draw(Shape("line", np.array([*stroke, (box.left + box.width, bottom)]), "#333333", 0.5))
