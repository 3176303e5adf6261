"""The features of RT distributions that a model most often gets wrong, observed and predicted."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lbaflow.observation.simulation import time_out_chances
from lbaflow.population.prior import Floats
from lbaflow.sampling.fit import Fit
from lbaflow.trials.store import LATE

EDGE, TAIL = 0.05, 0.95
FEATURES = ("error_speed", "leading_edge", "slow_tail")
_FEWEST_ERRORS = 10
Outcomes = tuple[NDArray[np.bool_], Floats]
"""Whether each trial was correct, and its RT; NaN for a time-out."""

_DRAWS = 40
_KEPT = "kept: count"


def responses_among(outcomes: Outcomes) -> Outcomes:
    responded = ~np.isnan(outcomes[1])
    return outcomes[0][responded], outcomes[1][responded]


def compare_shapes(observed: Outcomes, predicted: Outcomes, seconds: float) -> dict[str, Any]:
    """Each feature as (observed, predicted, the predictions' SD). Predictions are (data set, trial).

    RTs come as shares of their person's median, so that slow people do not make the tail; `seconds` scales them back.
    """
    seen = _features(*responses_among(observed)) * seconds
    expected = pd.DataFrame(
        [_features(*responses_among(outcomes)) * seconds for outcomes in zip(*predicted, strict=True)]
    )
    rows = zip(FEATURES, seen, expected.mean(), expected.std(), strict=True)
    return {name: list(values) for name, *values in rows} | {"median": seconds}


def _features(correct: NDArray[np.bool_], rt: Floats) -> Floats:
    has_both = min(correct.sum(), (~correct).sum()) >= _FEWEST_ERRORS
    error_speed = np.median(rt[~correct]) - np.median(rt[correct]) if has_both else np.nan
    return np.array([error_speed, *np.quantile(rt if len(rt) else np.nan, [EDGE, TAIL])])


def compare_time_outs(fit: Fit, late: pd.DataFrame | None) -> dict[tuple[str, ...], list[float]]:
    """By group and condition, the share of trials that passed their deadline: (observed, predicted, its SD)."""
    design = fit.design
    cell = ["group", *design.spec.factors]
    own_cell = ["subject", *cell]
    is_late = design.trials["rt"].isna()
    if is_late.any():
        late = design.trials[is_late].groupby(own_cell).size().reset_index(name=LATE)
    if late is None or late.empty:
        return {}
    alike = design.trials[~is_late].groupby(
        list(dict.fromkeys([*own_cell, *design.cell_columns, "window_low", "window_high"]))
    )
    rows = alike.head(1).assign(**{_KEPT: alike["rt"].transform("size")}).merge(late, on=own_cell, how="left")
    rows[LATE] = rows[LATE].fillna(0) * rows[_KEPT] / rows.groupby(own_cell)[_KEPT].transform("sum")
    draws = fit.person.reshape(-1, *fit.person.shape[2:])
    chances = time_out_chances(design.with_trials(rows), draws[np.linspace(0, len(draws) - 1, _DRAWS).astype(int)])
    shares = {}
    for key, own in rows[np.isfinite(rows["window_high"])].groupby(cell):
        trials = (own[_KEPT] + own[LATE]).to_numpy()
        expected = chances[:, own.index] @ trials / trials.sum()
        spread = np.sqrt(expected.var() + expected.mean() * (1 - expected.mean()) / trials.sum())
        shares[tuple(map(str, key))] = [own[LATE].sum() / trials.sum(), expected.mean(), spread]
    return shares
