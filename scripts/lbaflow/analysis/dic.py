"""The deviance information criterion of Spiegelhalter, Best, Carlin and van der Linde (2002)."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from lbaflow.analysis.outcome import Outcome
from lbaflow.analysis.records import Score
from lbaflow.design.design import responded
from lbaflow.observation.likelihood import Likelihood
from lbaflow.population.prior import Floats
from lbaflow.sampling.diagnostics import mcse
from lbaflow.sampling.fit import Fit

STEP_IN_SDS = 1e-4


def score(fits: Sequence[Fit], simulated: bool = False) -> Score:
    """A model's DIC. Separate groups add up."""
    parts = [dic_of_draws(fit.log_likelihood, fit.person, Likelihood(fit.design).by_person) for fit in fits]
    dics, p_ds, errors = zip(*parts, strict=True)
    return Score(
        dic=sum(dics),
        p_d=sum(p_ds),
        mcse=math.hypot(*errors),
        error_trials=sum(int((responded(fit.design.trials)["correct"] == 0).sum()) for fit in fits),
        outcome=Outcome.of([fit.design for fit in fits]),
        converged=all(fit.converged for fit in fits),
        simulated=simulated,
    )


def dic_of_draws(
    log_likelihood: Floats, person: Floats, by_person: Callable[[Floats], Floats]
) -> tuple[float, float, float]:
    """DIC, pD and DIC's Monte Carlo error; all NaN if the posterior mean makes a trial impossible."""
    deviance = -2 * log_likelihood.sum(axis=-1)
    centre = person.mean(axis=(0, 1))
    at_centre = by_person(centre)
    p_d = deviance.mean() + 2 * at_centre.sum()
    if not np.isfinite(p_d):
        return math.nan, math.nan, math.nan
    # DIC = 2 mean(D) - D(mean). To first order that is the mean of one series, so both terms' errors are counted.
    slopes = np.empty_like(centre)
    for j in range(centre.shape[1]):
        step = STEP_IN_SDS * person[..., j].std(axis=(0, 1)) + 1e-12
        moved = centre.copy()
        moved[:, j] += step
        slopes[:, j] = -2 * (by_person(moved) - at_centre) / step
    series = 2 * deviance - np.einsum("cdsp,sp->cd", person, slopes)
    return float(deviance.mean() + p_d), float(p_d), float(mcse(series[..., None])[0])
