"""Draws reduced to what their plots need: thinned traces, rank counts and histograms."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln, log_ndtr, xlogy

from lbaflow.analysis.records import MAX_PANELS
from lbaflow.analysis.summary import fit_name
from lbaflow.population.prior import Floats
from lbaflow.sampling.fit import Fit
from lbaflow.settings import Prior

TRACED_CHAINS = 8
TRACE_POINTS = 80
RANK_BINS = 12
DENSITY_BINS = 30
WORST_PEOPLE = 2


def chain_plot_data(fit: Fit, summary: pd.DataFrame, panels: int = MAX_PANELS) -> list[dict[Any, Any]]:
    """The fit's log likelihood, its locations and scales, and the people's parameters with the highest R-hat."""
    _, draws = fit.columns()
    worst_first = summary.sort_values("r_hat", ascending=False, kind="stable", na_position="first")
    people = worst_first[worst_first["level"] == "person"]
    people = people.head(WORST_PEOPLE if fit.design.is_hierarchical else panels - 1)
    population = worst_first[worst_first["level"].isin(["location", "scale"])].head(max(panels - 1 - len(people), 1))
    shown = summary.loc[sorted([*population.index, *people.index]), ["level", "unit", "parameter", "r_hat"]]
    total = {"level": "fit", "unit": fit_name(fit), "parameter": "log likelihood", "r_hat": np.nan}
    return [
        total | _traces_and_ranks(fit.log_likelihood.sum(axis=-1)),
        *(row | _traces_and_ranks(draws[..., j]) for j, row in zip(shown.index, shown.to_dict("records"), strict=True)),
    ]


def _traces_and_ranks(draws: Floats) -> dict[Any, Any]:
    """Ranks are taken among all chains. Of many chains, those shown span the range of the chains' means."""
    by_mean = np.argsort(draws.mean(axis=1))
    chains = np.sort(by_mean[_evenly(len(draws), TRACED_CHAINS)])
    bins = np.searchsorted(np.sort(draws, axis=None), draws[chains]) * RANK_BINS // draws.size
    return {
        "trace": draws[chains][:, _evenly(draws.shape[1], TRACE_POINTS)],
        "ranks": np.array([np.bincount(own, minlength=RANK_BINS) for own in bins]),
    }


def _evenly(length: int, at_most: int) -> Any:
    return np.linspace(0, length - 1, min(length, at_most)).astype(int)


def density_plot_data(fit: Fit) -> list[dict[str, Any]]:
    """A histogram of each location and scale, or of a lone person's parameters, and its prior."""
    labels, draws = fit.columns()
    priors = {parameter.name: parameter.prior for parameter in fit.design.parameters}
    levels = ("location", "scale") if fit.design.is_hierarchical else ("person",)
    rows = []
    for j, label in enumerate(labels):
        if label.level in levels:
            low, high = np.quantile(draws[..., j], [0.001, 0.995])
            counts, edges = np.histogram(draws[..., j], DENSITY_BINS, (low, max(high, low + 1e-6)))
            posterior = counts / draws[..., j].size / np.diff(edges)
            x = _prior_grid(priors[label.parameter], label.level, low, high)
            prior = prior_density(priors[label.parameter], label.level, x)
            rows.append(label._asdict() | {"edges": edges, "posterior": posterior, "x": x, "prior": prior})
    return rows


def _prior_grid(prior: Prior, level: str, low: float, high: float) -> Floats:
    """The posterior's range and some way beyond, so that the prior's shape shows."""
    margin = max(high - low, 1e-6) / 2
    start = max(low - margin, 0) if level == "scale" or prior.truncated else low - margin
    return np.linspace(start + margin / 100, high + margin, DENSITY_BINS)


def prior_density(prior: Prior, level: str, x: Floats) -> Floats:
    if level == "scale":
        shape, rate = prior.scale
        return np.exp(shape * np.log(rate) + xlogy(shape - 1, x) - rate * x - gammaln(shape))
    mean, sd = prior.location
    log_mass = log_ndtr(mean / sd) if prior.truncated else 0
    return np.exp(-0.5 * ((x - mean) / sd) ** 2 - log_mass) / (sd * np.sqrt(2 * np.pi))
