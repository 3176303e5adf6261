"""Colours, sizes and caveats that all figures share."""

from collections.abc import Sequence

from matplotlib.figure import Figure

RED, BLUE, BLACK, GREY = "#d7191c", "#1f5fd0", "#000000", "#8a8a8a"
PALETTE = (RED, BLUE, BLACK, "#e69f00", "#009e73", "#9b59b6", "#56b4e9", "#8c564b", "#cc79a7", "#7f8c00")

PAGE_WIDTH = 7.2
"""Inches: a journal's two columns."""
TITLE_SIZE, LABEL_SIZE, PANEL_SIZE, TICK_SIZE = 9.5, 8, 7, 6.5


def group_colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def stamp(figure: Figure, caveats: Sequence[str]) -> None:
    """Write caveats such as "simulated data" in the top right corner, once."""
    if caveats and not any(text.get_gid() == "caveats" for text in figure.texts):
        width, height = figure.get_size_inches()
        corner = (1 - 0.08 / width, 1 - 0.05 / height)
        figure.text(*corner, "; ".join(caveats), ha="right", va="top", size=LABEL_SIZE, color="#a04000", gid="caveats")
