"""Figures of the simulation experiments."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lbaflow.analysis.power import MEASURE, gaussian_density, hypotheses
from lbaflow.analysis.records import MAX_PANELS
from lbaflow.analysis.uniformity import SHARES, UniformityTest, ecdf_counts
from lbaflow.figures.grid import Grid, Key
from lbaflow.figures.style import BLACK, BLUE, GREY, RED, group_colour

MAX_POINTS = 300


def _measure_title(comparison: str, parameter: str, table: pd.DataFrame) -> str:
    return f"{parameter}, {comparison}" if table["comparison"].nunique() > 1 else parameter


def plot_log_odds(rows: pd.DataFrame, densities: pd.DataFrame, title: str) -> Figure:
    """A panel for each row of `densities`."""
    comparisons = densities["comparison"].unique()
    direction = comparisons[0] if len(comparisons) == 1 else "the difference"
    legend = [Key("null (H0)", BLUE, "area"), Key("alternative (H1)", RED, "area"), Key("observed", BLACK)]
    grid = Grid(title, f"Log odds that {direction} is above zero", "Density", legend=legend)
    by_measure = rows.groupby(MEASURE)
    for measure in densities.head(MAX_PANELS).to_dict("records"):
        own, seen = by_measure.get_group((measure["comparison"], measure["parameter"])), measure["observed_log_odds"]
        name = _measure_title(measure["comparison"], measure["parameter"], densities)
        panel = grid.panel(f"{name}\nH0 {measure['density_h0']:.2g}, H1 {measure['density_h1']:.2g}")
        low, high = min(own["log_odds"].min(), seen) - 0.5, max(own["log_odds"].max(), seen) + 0.5
        edges, x = np.linspace(low, high, 8 + int(len(own) ** 0.45)), np.linspace(low, high, 120)
        for part, colour in zip(hypotheses(own), (BLUE, RED), strict=True):
            if len(part) > 1:
                panel.histogram(edges, np.histogram(part["log_odds"], edges, density=True)[0], colour)
                panel.line(x, gaussian_density(x, part["log_odds"]), colour)
        panel.vertical(seen, BLACK)
    return grid.figure()


def plot_power_curves(curves: pd.DataFrame, wanted: float, title: str) -> Figure:
    sizes = sorted(curves["trials"].unique())
    legend = [Key(f"{trials:,} trials a cell", group_colour(k)) for k, trials in enumerate(sizes)]
    grid = Grid(title, "People in each group", "Power", share_y=True, legend=[*legend, Key("wanted", GREY, "dashed")])
    for (comparison, parameter), own in list(curves.groupby(MEASURE, sort=False))[:MAX_PANELS]:
        ticks = {float(people): f"{people:g}" for people in own["people"]}
        panel = grid.panel(_measure_title(str(comparison), str(parameter), curves), y_limits=(0, 1.03), x_labels=ticks)
        panel.horizontal(wanted, GREY, dashed=True)
        for k, trials in enumerate(sizes):
            curve = own[own["trials"] == trials].sort_values("people")
            panel.band(curve["people"], curve["low"], curve["high"], group_colour(k), 0.12)
            panel.line(curve["people"], curve["power"], group_colour(k))
            panel.points(curve["people"], curve["power"], group_colour(k))
    return grid.figure()


def plot_rank_ecdfs(ranks: dict[str, np.ndarray], test: UniformityTest, level: float, title: str) -> Figure:
    """`level` is each panel's chance of leaving its band if the ranks are uniform."""
    legend = [Key("inside the band", BLACK), Key("leaves it", RED), Key("simultaneous band", GREY, "area")]
    grid = Grid(title, "Rank of the true value, as a share", "ECDF less the uniform's", 5, 0.8, True, True, legend)
    x = np.pad(SHARES, 1, constant_values=(0, 1))
    low, high = (np.pad(counts / test.size - SHARES, 1) for counts in test.band(level))
    for name, own in ranks.items():
        panel, excess = grid.panel(name, x_limits=(0, 1)), np.pad(ecdf_counts(own) / test.size - SHARES, 1)
        panel.band(x, low, high, GREY)
        panel.line(x, excess, RED if test.p_value(own) < level else BLACK)
    return grid.figure()


def plot_recovery(rows: pd.DataFrame, title: str) -> Figure:
    legend = [Key("the 95% HDI holds the true value", BLUE, "filled"), Key("it does not", RED, "open")]
    grid = Grid(title, "True value", "Posterior mean", panel_height=1.3, legend=legend)
    for (level, parameter), own in list(rows.groupby(["level", "parameter"], sort=False))[:MAX_PANELS]:
        shown = own.iloc[:: -(-len(own) // MAX_POINTS)]
        values = shown[["true", "estimate"]].to_numpy()
        panel = grid.panel(f"{parameter}, {'people' if level == 'person' else 'groups'}")
        panel.line([values.min(), values.max()], [values.min(), values.max()], GREY)
        for covered, colour in ((True, BLUE), (False, RED)):
            true, estimate = values[shown["covered"] == covered].T
            panel.points(true, estimate, colour, filled=covered)
    return grid.figure()
