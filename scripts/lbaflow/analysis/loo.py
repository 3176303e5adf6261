"""Leave-one-trial-out cross-validation by Pareto-smoothed importance sampling (Vehtari, Gelman & Gabry 2017)."""

import math
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from lbaflow.analysis.loo_comparison import Loo, save_loo
from lbaflow.analysis.outcome import Outcome
from lbaflow.errors import InputError
from lbaflow.observation.likelihood import Likelihood
from lbaflow.sampling.diagnostics import ess_bulk
from lbaflow.sampling.fit import Fit
from lbaflow.sampling.storage import read_fit

MIN_DRAWS, MAX_DRAWS = 100, 4000
TRIALS_AT_ONCE = 500
FLAT_SHARE = 0.04
"""Less than the share of draws that PSIS takes as the tail."""


def write_loo(fits: Sequence[Path], path: Path) -> None:
    save_loo(pointwise_loo([read_fit(file) for file in fits]), path)


def pointwise_loo(fits: Sequence[Fit]) -> Loo:
    """Each trial's score, in an order that depends on the trials alone, so that models line up."""
    parts = sorted((part for fit in fits for part in _people(fit)), key=lambda part: part[0])
    elpd, pareto_k, p_loo, is_error, unreliable = np.concatenate([scores for _, scores in parts], axis=1)
    return Loo(
        elpd=elpd,
        pareto_k=pareto_k,
        p_loo=float(p_loo.sum()),
        is_error=is_error == 1,
        unreliable=int(unreliable.sum()),
        outcome=Outcome.of([fit.design for fit in fits]),
        converged=all(fit.converged for fit in fits),
    )


def _people(fit: Fit) -> Iterator[tuple[str, np.ndarray]]:
    """Score a few of one person's trials at a time, so that memory never holds draws x all trials."""
    trials = fit.design.trials
    stride = math.ceil(fit.log_likelihood[..., 0].size / MAX_DRAWS)
    totals = fit.log_likelihood[:, ::stride]
    draws = totals[..., 0].size
    if draws < MIN_DRAWS:
        raise InputError(f"loo: needs at least {MIN_DRAWS} draws, and a fit has {draws}; raise sampler.iterations")
    efficiency = np.clip(np.nan_to_num(ess_bulk(totals) / draws), 0.01, 1)
    k_limit = min(1 - 1 / math.log10(draws), 0.7)
    rows = trials.groupby("subject").indices
    for index, subject in enumerate(fit.design.subjects):
        own = trials.iloc[rows[subject]].sort_values(["rt", "correct", *sorted({*trials.columns} - {"rt", "correct"})])
        values = np.ascontiguousarray(fit.person[:, ::stride, index].reshape(draws, -1))
        for start in range(0, len(own), TRIALS_AT_ONCE):
            batch = own.iloc[start : start + TRIALS_AT_ONCE].reset_index(drop=True)
            elpd, pareto_k, p_loo = _score(fit, batch, values, efficiency[index])
            is_error = (batch["correct"] == 0) & batch["rt"].notna()
            yield subject, np.array([elpd, pareto_k, p_loo, is_error, ~(pareto_k <= k_limit)])


def _score(fit: Fit, trials: pd.DataFrame, values: np.ndarray, efficiency: float) -> tuple[np.ndarray, ...]:
    log_likelihood = Likelihood(fit.design.with_trials(trials)).pointwise(0, values).T
    log_weights, pareto_k = -log_likelihood, np.zeros(len(trials))
    # A trial that only a guess explains can be equally likely under many draws, which leaves no tail to smooth.
    # Its plain importance weights are bounded, so they serve as they are.
    lowest = log_likelihood.min(axis=1, keepdims=True)
    has_tail = (log_likelihood < lowest + 1e-10).mean(axis=1) < FLAT_SHARE
    if has_tail.any():
        with warnings.catch_warnings(action="ignore"):  # poor tails are reported through Pareto k
            log_weights[has_tail], pareto_k[has_tail] = array_stats.psislw(log_likelihood[has_tail], r_eff=efficiency)
    elpd = _log_mean_exp(log_weights + log_likelihood) - _log_mean_exp(log_weights)
    return elpd, pareto_k, _log_mean_exp(log_likelihood) - elpd


def _log_mean_exp(values: np.ndarray) -> np.ndarray:
    return logsumexp(values, axis=1) - math.log(values.shape[1])
