"""Every estimate of a model, and how well its chains have converged."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lbaflow.analysis.caveats import status
from lbaflow.analysis.intervals import hdi
from lbaflow.population.prior import Floats
from lbaflow.sampling.diagnostics import ess_bulk, ess_tail, mcse, r_hat
from lbaflow.sampling.fit import Fit
from lbaflow.spec.model import EVERYBODY

NUMBERS_AT_ONCE = 2_000_000


def summarise(fits: Sequence[Fit]) -> pd.DataFrame:
    """A row for each location, scale, population mean and person's parameter."""
    return pd.concat([summarise_fit(fit) for fit in fits], ignore_index=True)


def summarise_fit(fit: Fit) -> pd.DataFrame:
    """Rows in the order of `fit.columns()`."""
    labels, draws = fit.columns()
    width = max(1, NUMBERS_AT_ONCE // draws[..., 0].size)
    blocks = [_statistics(draws[..., start : start + width]) for start in range(0, len(labels), width)]
    return pd.concat([pd.DataFrame(labels), pd.concat(blocks, ignore_index=True)], axis=1)


def _statistics(draws: Floats) -> pd.DataFrame:
    pooled = draws.reshape(-1, draws.shape[-1])
    low, high = hdi(pooled)
    estimates = {"mean": pooled.mean(axis=0), "sd": pooled.std(axis=0, ddof=1), "hdi_low": low, "hdi_high": high}
    return pd.DataFrame(estimates | {check.__name__: check(draws) for check in (mcse, ess_bulk, ess_tail, r_hat)})


def fit_name(fit: Fit) -> str:
    return fit.design.groups[0] if len(fit.design.groups) == 1 else EVERYBODY


def convergence(fit: Fit, summary: pd.DataFrame) -> dict[str, str | float]:
    """One row of the convergence table, given the fit's own summary."""
    chains, draws = fit.person.shape[:2]
    population = np.concatenate([fit.location, fit.scale], axis=-1).reshape(chains, draws, -1)
    return {
        "fit": fit_name(fit),
        "status": status(fit.converged),
        "chains": chains,
        "iterations": fit.iterations,
        "burn_in": fit.burn_in,
        "draws": chains * draws,
        "r_hat": summary["r_hat"].max(),
        "ess_bulk": summary["ess_bulk"].min(),
        "ess_tail": summary["ess_tail"].min(),
        "psrf_groups": multivariate_psrf(population) if fit.design.is_hierarchical else np.nan,
        "psrf_people": max(multivariate_psrf(own) for own in np.moveaxis(fit.person, 2, 0)),
    }


def multivariate_psrf(draws: Floats) -> float:
    """Brooks and Gelman's (1998) factor for (chain, draw, quantity). Repeated quantities count once."""
    chains, length, _ = draws.shape
    means = draws.mean(axis=1)
    deviations = (draws - means[:, None]).reshape(chains * length, -1)
    spread = draws.std(axis=(0, 1))
    spread[spread == 0] = 1
    within = (deviations / spread).T @ (deviations / spread) / (chains * (length - 1))
    variances, directions = np.linalg.eigh(within)
    moving = variances > 1e-12
    if not moving.any():
        return np.inf
    whitened = (means - means.mean(axis=0)) / spread @ directions[:, moving] / np.sqrt(variances[moving])
    largest_eigenvalue = np.linalg.norm(whitened, 2) ** 2 / (chains - 1)
    return float((length - 1) / length + (chains + 1) / chains * largest_eigenvalue)
