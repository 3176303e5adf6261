"""Whether chains agree: their traces, and their ranks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lbaflow.analysis.records import ModelResults
from lbaflow.figures.grid import Grid, Key
from lbaflow.figures.style import GREY, group_colour
from lbaflow.figures.titles import heading
from lbaflow.spec.model import EVERYBODY

FIRST_COLOUR = 3  # past those that stand for groups


def plot_traces(fitted: ModelResults, title: str = "") -> Figure:
    grid = _grid(fitted, heading("Traces", title), "Kept draws, from first to last", "Value")
    for row in fitted.chains.to_dict("records"):
        panel = grid.panel(_name(row), x_labels={})
        for chain, trace in enumerate(row["trace"]):
            panel.line(np.arange(len(trace)), trace, _colour(chain), width=0.35)
    return grid.figure()


def plot_ranks(fitted: ModelResults, title: str = "") -> Figure:
    """Each chain has a strip. Chains that agree are all as flat as the grey lines."""
    grid = _grid(fitted, heading("Rank histograms", title), "Rank among the draws of all chains, from low to high", "")
    for row in fitted.chains.to_dict("records"):
        panel = grid.panel(_name(row), x_labels={}, y_labels={})
        counts = np.array(row["ranks"])
        strip = max(counts.max(), 1.6 * counts.mean()) * 1.05
        steps = np.repeat(np.arange(counts.shape[1] + 1), 2)[1:-1]
        for chain, own in enumerate(counts):
            panel.band(steps, -chain, -chain + np.repeat(own, 2) / strip, _colour(chain), alpha=0.8)
            panel.line(steps[[0, -1]], -chain + own.mean() / strip, GREY, width=0.4)
    return grid.figure()


def _grid(fitted: ModelResults, title: str, x_label: str, y_label: str) -> Grid:
    shown, chains = len(fitted.chains["trace"].iloc[0]), fitted.convergence["chains"].max()
    if shown < chains:
        title += f" ({shown} of {chains} chains)"
    legend = [Key(f"chain {i + 1}", _colour(i)) for i in range(shown)] if shown == chains else []
    columns = 4 if len(fitted.chains) <= 24 else 5 if len(fitted.chains) <= 45 else 6
    return Grid(title, x_label, y_label, columns, 0.55, share_x=True, legend=legend, caveats=fitted.caveats)


def _colour(chain: int) -> str:
    return group_colour(FIRST_COLOUR + chain)


def _name(row: Mapping[Any, Any]) -> str:
    if row["level"] == "person":
        return f"{row['parameter']}\nperson {row['unit']}"
    what = row["parameter"] if row["level"] == "fit" else f"{row['parameter']} {row['level']}"
    return what if row["unit"] == EVERYBODY else f"{what}\n{row['unit']}"
