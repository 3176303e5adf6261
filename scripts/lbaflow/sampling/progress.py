"""How far a running fit has come: its R-hat, its ESS and the time left."""

from typing import NamedTuple

import numpy as np

from lbaflow.sampling.diagnostics import ess_bulk, ess_tail, r_hat, rough_r_hat
from lbaflow.sampling.fit import Fit

# Only the quantities that look worst at a glance are judged, so that showing progress costs little.
_WATCHED = 96
_FEWEST_DRAWS = 20


class Progress(NamedTuple):
    done: int
    """Iterations."""
    planned: int
    """The fewest that the fit can take."""
    fit: Fit
    """With the draws since burn-in."""
    wanted_ess: int = 0
    """Where the fit runs until it has this."""


def describe(progress: Progress, seconds_an_iteration: float) -> str:
    fit, left = progress.fit, max(progress.planned - progress.done, 0.0)
    if fit.person.shape[1] < _FEWEST_DRAWS:
        return f"burn-in, iteration {progress.done:,}; at least {_duration(left * seconds_an_iteration)} left"
    draws = fit.columns()[1]
    worst = draws[:, :, np.argsort(-rough_r_hat(draws))[:_WATCHED]]
    ess = max(float(np.nan_to_num(np.minimum(ess_bulk(worst), ess_tail(worst)).min())), 1)
    left = max(left, (progress.done - fit.burn_in) * (progress.wanted_ess / ess - 1))
    return (
        f"iteration {progress.done:,}: R-hat {r_hat(worst).max():.3f}, ESS {ess:,.0f}"
        + f" of {progress.wanted_ess:,}" * bool(progress.wanted_ess)
        + f"; about {_duration(left * seconds_an_iteration)} left"
    )


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
