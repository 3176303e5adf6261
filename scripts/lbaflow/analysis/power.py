"""What the replicates' log odds say about false positives and power."""

import math

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from lbaflow.analysis.evidence import ODDS_CATEGORIES

MEASURE = ["comparison", "parameter"]
FALSE_POSITIVE_RATE = 0.05


def rate(hits: pd.Series) -> dict[str, float]:
    """A share, with its exact (Clopper-Pearson) 95% interval."""
    count, size = int(hits.sum()), len(hits)
    low = betaincinv(count, size - count + 1, 0.025) if count else 0.0
    high = betaincinv(count + 1, size - count, 0.975) if count < size else 1.0
    return {"rate": count / size if size else math.nan, "low": float(low), "high": float(high)}


def towards_truth(rows: pd.DataFrame) -> pd.Series:
    """Log odds in the direction of each replicate's true difference, for those that have one."""
    return (rows["log_odds"] * np.sign(rows["true_difference"]))[rows["true_difference"] != 0]


def gaussian_density(x: float | np.ndarray, log_odds: pd.Series) -> np.ndarray:
    """Under the Gaussian with the mean and SD of `log_odds`."""
    mean, sd = log_odds.mean(), log_odds.std()
    return np.exp(-0.5 * ((np.asarray(x) - mean) / sd) ** 2) / (sd * math.sqrt(2 * math.pi))


def hypotheses(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The converged replicates under the null and under the alternative."""
    used = rows[rows["converged"]]
    return used[used["hypothesis"] == "H0"], used[used["hypothesis"] == "H1"]


def density_table(rows: pd.DataFrame, observed: dict[tuple[str, str], float]) -> pd.DataFrame:
    """For each measure: the observed log odds, their density under each hypothesis, and what 5% of nulls pass."""
    table = []
    for (comparison, parameter), own in rows.groupby(MEASURE, sort=False):
        seen, (null, alternative) = observed[str(comparison), str(parameter)], hypotheses(own)
        densities = [gaussian_density(seen, part["log_odds"]) for part in (null, alternative)]
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = densities[1] / densities[0]
        table.append(
            {"comparison": comparison, "parameter": parameter, "observed_log_odds": seen}
            | {"density_h0": float(densities[0]), "density_h1": float(densities[1]), "density_ratio": float(ratio)}
            | {"critical_odds": math.exp(null["log_odds"].abs().quantile(1 - FALSE_POSITIVE_RATE))}
            | {"share_of_bounds": own["is_bound"][own["converged"]].mean()}
        )
    return pd.DataFrame(table)


def rate_table(rows: pd.DataFrame) -> pd.DataFrame:
    """For each measure and each threshold of odds: the rates of false positives, of power and of wrong signs."""
    table = []
    for (comparison, parameter), own in rows.groupby(MEASURE, sort=False):
        null, alternative = hypotheses(own)
        for odds in ODDS_CATEGORIES:
            directed, limit = towards_truth(alternative), math.log(odds)
            hits = {"false_positives": null["log_odds"].abs() > limit, "power": directed > limit}
            hits["wrong_signs"] = directed < -limit
            rates = {
                name if end == "rate" else f"{name}_{end}": value
                for name, hit in hits.items()
                for end, value in rate(hit).items()
            }
            table.append({"comparison": comparison, "parameter": parameter, "odds": odds, **rates})
    return pd.DataFrame(table)


def power_curves(rows: pd.DataFrame, odds: float) -> pd.DataFrame:
    """The power of each planned design for each measure. It is missing where the groups do not truly differ."""
    return pd.DataFrame(
        dict(zip([*MEASURE, "people", "trials"], key, strict=True))
        | rate(towards_truth(own[own["converged"]]) > math.log(odds))
        for key, own in rows.groupby([*MEASURE, "people", "trials"], sort=False)
    ).rename(columns={"rate": "power"})


def smallest_design(curves: pd.DataFrame, wanted: float) -> tuple[int, int] | None:
    """The (people, trials) with the fewest trials in all, then the fewest people, at which every row has that power."""
    lowest = curves.groupby(["people", "trials"])["power"].min().reset_index()
    enough = lowest.loc[lowest["power"] >= wanted, ["people", "trials"]].to_numpy(int).tolist()
    return min(map(tuple, enough), key=lambda design: (design[0] * design[1], design[0]), default=None)
