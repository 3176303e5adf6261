"""Data against posterior predictions, as defective cumulative distributions."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lbaflow.analysis.records import MAX_PANELS, ModelResults
from lbaflow.figures.grid import Grid, Key
from lbaflow.figures.panel import Panel
from lbaflow.figures.style import GREY, group_colour
from lbaflow.figures.titles import group_keys, heading

PROBABILITIES = (-0.03, 1)  # so that rare errors stand clear of the axis
OUTCOME_KEYS = (
    Key("data, correct", GREY, "filled"),
    Key("data, error", GREY, "open"),
    Key("model, correct", GREY, "line"),
    Key("model, error", GREY, "dashed"),
)


def plot_cdf(fitted: ModelResults, title: str = "") -> Figure:
    """A panel for each condition, with each group's trials pooled over people."""
    cells = fitted.cells.assign(condition=fitted.cells["condition"].map(tuple))
    factors = fitted.spec.factors
    gaps = (cells["gap"] / cells["chance_gap"]).groupby(cells["condition"]).max()
    conditions = sorted(
        gaps.nlargest(MAX_PANELS).index,
        key=lambda at: [levels.index(level) for levels, level in zip(factors.values(), at, strict=True)],
    )
    columns = _columns([len(levels) for levels in factors.values()])
    text = heading("Defective CDFs, pooled over people", title, len(conditions), len(gaps), "worst-fitted conditions")
    grid = _grid(fitted, text, columns, {1: 2.6, 2: 2.1, 3: 1.7}.get(columns, 1.25))
    for condition in conditions:
        names = [f"{factor}: {level}" for factor, level in zip(factors, condition, strict=True)]
        panel = grid.panel("\n".join(names), y_limits=PROBABILITIES)
        for cell in cells[[at == condition for at in cells["condition"]]].to_dict("records"):
            _draw(panel, cell, group_colour(fitted.spec.groups.index(cell["group"])))
    return grid.figure()


def plot_people(fitted: ModelResults, title: str = "") -> Figure:
    """A panel for each person, with their trials pooled over conditions."""
    people = _worst_fitted(fitted.people)
    text = heading("Fit to each person", title, len(people), len(fitted.people), "worst-fitted people")
    columns = 5 if len(people) <= 30 else 6
    grid = _grid(fitted, text, columns, 2.6 if len(people) <= 2 else 1.1 if len(people) <= 20 else 0.75)
    for person in people.to_dict("records"):
        panel = grid.panel(person["subject"], y_limits=PROBABILITIES)
        _draw(panel, person, group_colour(fitted.spec.groups.index(person["group"])))
    return grid.figure()


def _worst_fitted(people: pd.DataFrame) -> pd.DataFrame:
    return people.loc[(people["gap"] / people["chance_gap"]).nlargest(MAX_PANELS).index].sort_index()


def _columns(level_counts: Sequence[int]) -> int:
    """A row holds the levels of the last factor, or of the last two, where they fit."""
    *_, before, last = 1, 1, *level_counts
    if last == 2 and before <= 3 and len(level_counts) > 2:
        return before * last
    return last if last <= 6 and (last > 1 or not level_counts) else 4


def _grid(fitted: ModelResults, title: str, columns: int, panel_height: float) -> Grid:
    return Grid(
        title,
        "Response time (s)",
        "Cumulative probability",
        columns,
        panel_height,
        share_x=True,
        share_y=True,
        legend=[*group_keys(fitted.spec.groups, "line"), *OUTCOME_KEYS],
        caveats=fitted.caveats,
    )


def _draw(panel: Panel, row: Mapping[Any, Any], colour: str) -> None:
    # The model's last few percent can lie many seconds out, and would squeeze the data into a corner.
    slowest = 1.5 * max([*row["correct_points"][0], *row["error_points"][0]])
    for outcome in ("correct", "error"):
        rt, probability = row[f"{outcome}_curve"]
        shown = sum(time <= slowest for time in rt) or len(rt)
        panel.line(rt[:shown], probability[:shown], colour, dashed=outcome == "error")
        rt, probability = row[f"{outcome}_points"]
        panel.points(rt, probability, colour, filled=outcome == "correct")
