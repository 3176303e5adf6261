"""How far the data moved each location and scale from its prior."""

import numpy as np
from matplotlib.figure import Figure

from lbaflow.analysis.records import MAX_PANELS, ModelResults
from lbaflow.figures.grid import Grid, Key
from lbaflow.figures.style import GREY, group_colour
from lbaflow.figures.titles import group_keys, heading

SHARED = "#00a6a6"


def plot_prior_posterior(fitted: ModelResults, title: str = "") -> Figure:
    """A panel for each parameter's location and scale; for one person alone, for each of their parameters."""
    groups = fitted.spec.groups
    group_of = dict(zip(fitted.people["subject"], fitted.people["group"], strict=True))
    densities = fitted.densities.assign(is_scale=fitted.densities["level"] == "scale")
    order = list(dict.fromkeys(densities["parameter"]))
    panels = sorted(densities.groupby(["parameter", "is_scale"]), key=lambda item: order.index(item[0][0]))
    shown = panels if len(panels) <= MAX_PANELS else [item for item in panels if not item[0][1]]
    legend = group_keys(groups, "area") or [Key("posterior", group_colour(0), "area")]
    if not densities.loc[densities["level"] != "person", "unit"].isin(groups).all():
        legend.append(Key("shared by the groups", SHARED, "area"))
    grid = Grid(
        heading("Prior and posterior", title, len(shown), len(panels), "locations"),
        "Value",
        "Density",
        columns=4 if len(shown) <= 24 else 6,
        panel_height=0.8 if len(shown) <= 24 else 0.55,
        legend=[*legend, Key("prior", GREY, "dashed")],
        caveats=fitted.caveats,
    )
    for (parameter, _), rows in shown:
        tallest = max(max(heights) for heights in rows["posterior"])
        level = "" if rows["level"].iloc[0] == "person" else rows["level"].iloc[0]
        panel = grid.panel(f"{parameter} {level}".strip(), y_limits=(0, 1.1 * tallest), y_labels={})
        for row in rows.to_dict("records"):
            group = group_of[row["unit"]] if row["level"] == "person" else row["unit"]
            panel.histogram(
                row["edges"], row["posterior"], group_colour(groups.index(group)) if group in groups else SHARED
            )
        x, first = np.unique(np.concatenate(list(rows["x"])), return_index=True)
        panel.line(x, np.concatenate(list(rows["prior"]))[first], GREY, dashed=True)
    return grid.figure()
