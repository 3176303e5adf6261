"""Posterior predictions beside the data, as defective cumulative distributions."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lbaflow.analysis.shape import Outcomes, compare_shapes, compare_time_outs, responses_among
from lbaflow.observation.simulation import simulate_trials
from lbaflow.population.prior import Floats
from lbaflow.sampling.fit import Fit
from lbaflow.seeds import generator

POINT_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
CURVE_QUANTILES = 1 / (1 + np.exp(-np.linspace(-5.5, 4.5, 41)))  # closer together in the tails, where curves bend
MAX_TEMPLATE_TRIALS = 150_000
SIMULATED_TRIALS = 150_000
DATA_SETS = (10, 40)


def predictive_checks(fits: Sequence[Fit], late: pd.DataFrame | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Data against predictions for each group in each condition, and for each person."""
    factors = list(fits[0].design.spec.factors)
    all_trials = sum(len(fit.design.trials) for fit in fits)
    cells, people = [], []
    for fit in fits:
        template, predicted = _predict(fit, all_trials)
        by_cell = _compare_by(["group", *factors], fit.design.trials, template, predicted)
        shapes = _shapes_by(["group", *factors], fit.design.trials, template, predicted)
        time_outs = compare_time_outs(fit, late)
        cells += [
            {"group": key[0], "condition": list(key[1:]), **row, **shapes[key]}
            | {"time_outs": time_outs.get(key, [math.nan] * 3)}
            for key, row in by_cell.items()
        ]
        by_person = _compare_by(["subject", "group"], fit.design.trials, template, predicted)
        for subject, index in zip(fit.design.subjects, fit.design.subject_group, strict=True):
            group = fit.design.groups[index]
            people.append({"group": group, "subject": subject, **by_person[subject, group]})
    orders = [[group for fit in fits for group in fit.design.groups], *fits[0].design.spec.factors.values()]
    cells.sort(key=lambda row: [o.index(x) for o, x in zip(orders, [row["group"], *row["condition"]], strict=True)])
    return pd.DataFrame(cells), pd.DataFrame(people)


def _predict(fit: Fit, all_trials: int) -> tuple[pd.DataFrame, Outcomes]:
    """The trials that stand for the design, and their (data set, trial) outcomes, a posterior draw for each set."""
    design = fit.design
    cell = list(dict.fromkeys(["subject", *design.spec.factors, *design.cell_columns]))
    template = design.trials.sort_values([*cell, "window_low", "window_high"])
    stride = math.ceil(all_trials / MAX_TEMPLATE_TRIALS)
    template = template[template.groupby(cell).cumcount() % stride == 0].reset_index(drop=True)
    draws = fit.person.reshape(-1, *fit.person.shape[2:])
    count = int(np.clip(SIMULATED_TRIALS // all_trials, *DATA_SETS))
    rng, thinned = generator(fit.seed, "posterior predictive"), design.with_trials(template)
    correct, rt = np.empty((count, len(template)), bool), np.empty((count, len(template)))
    for i, draw in enumerate(np.linspace(0, len(draws) - 1, count).astype(int)):
        correct[i], rt[i] = _outcomes(simulate_trials(thinned, draws[draw], rng))
    return template, (correct, rt)


def _outcomes(trials: pd.DataFrame) -> Outcomes:
    return trials["correct"].to_numpy(bool), trials["rt"].to_numpy(float)


def _compare_by(
    columns: list[str], trials: pd.DataFrame, template: pd.DataFrame, predicted: Outcomes
) -> dict[tuple[str, ...], dict[str, Any]]:
    (correct, rt), template_rows = _outcomes(trials), _rows_by(template, columns)
    return {
        key: compare(
            (correct[rows], rt[rows]), (predicted[0][:, template_rows[key]], predicted[1][:, template_rows[key]])
        )
        for key, rows in _rows_by(trials, columns).items()
        if not np.isnan(rt[rows]).all()
    }


def _shapes_by(
    columns: list[str], trials: pd.DataFrame, template: pd.DataFrame, predicted: Outcomes
) -> dict[tuple[str, ...], dict[str, Any]]:
    own_cell = ["subject", *columns]
    medians = trials.groupby(own_cell)["rt"].median()
    own, theirs = (
        medians.reindex(pd.MultiIndex.from_frame(table[own_cell])).to_numpy() for table in (trials, template)
    )
    (correct, rt), template_rows, relative = _outcomes(trials), _rows_by(template, columns), predicted[1] / theirs
    return {
        key: compare_shapes(
            (correct[rows], rt[rows] / own[rows]),
            (predicted[0][:, template_rows[key]], relative[:, template_rows[key]]),
            float(np.nanmedian(rt[rows])),
        )
        for key, rows in _rows_by(trials, columns).items()
        if not np.isnan(rt[rows]).all()
    }


def _rows_by(trials: pd.DataFrame, columns: list[str]) -> dict[Any, Any]:
    return {key if isinstance(key, tuple) else (key,): rows for key, rows in trials.groupby(columns).indices.items()}


def compare(observed: Outcomes, predicted: Outcomes) -> dict[str, Any]:
    """Accuracy, median RTs, CDF points and curves, and `gap`: the most that the defective CDFs differ by."""
    time_outs = int(np.isnan(observed[1]).sum())
    observed, predicted = (responses_among(own) for own in (observed, predicted))
    n, simulated = observed[1].size, predicted[1].size
    row: dict[str, Any] = {
        "trials": n,
        "censored": time_outs,
        "accuracy": observed[0].mean(),
        "predicted_accuracy": predicted[0].mean(),
    }
    gaps = []
    for outcome, is_correct in (("correct", True), ("error", False)):
        seen, expected = (np.sort(rt[correct == is_correct]) for correct, rt in (observed, predicted))
        quantiles = POINT_QUANTILES if len(seen) >= len(POINT_QUANTILES) else np.array([0.5])
        row[f"{outcome}_points"] = defective_cdf(seen, n, quantiles)
        row[f"{outcome}_curve"] = defective_cdf(expected, simulated, CURVE_QUANTILES).round(4)
        row[f"{outcome}_median"] = np.median(seen) if len(seen) else np.nan
        row[f"predicted_{outcome}_median"] = np.median(expected) if len(expected) else np.nan
        at = np.concatenate([seen, expected])
        difference = np.searchsorted(seen, at, "right") / n - np.searchsorted(expected, at, "right") / simulated
        gaps.append(np.abs(difference).max(initial=0))
    # The Kolmogorov-Smirnov distance that chance exceeds once in a thousand times.
    return row | {"gap": max(gaps), "chance_gap": 1.95 * math.sqrt(1 / n + 1 / simulated)}


def defective_cdf(rts: Floats, all_trials: int, quantiles: Floats) -> Floats:
    """(2, point): quantiles of one outcome's RTs, and the share of all trials that are that outcome by then."""
    if not len(rts):
        return np.empty((2, 0))
    return np.array([np.quantile(rts, quantiles), quantiles * len(rts) / all_trials])
