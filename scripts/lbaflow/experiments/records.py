"""What each experiment records of a refitted replicate."""

from collections.abc import Mapping

import numpy as np

from lbaflow.analysis.comparison import dic_table
from lbaflow.analysis.dic import score
from lbaflow.analysis.intervals import hdi
from lbaflow.analysis.measures import measures
from lbaflow.analysis.odds import compare_groups, group_pairs
from lbaflow.analysis.uniformity import RANKED_DRAWS
from lbaflow.design.design import Design
from lbaflow.experiments.replicate import Replicate, Row, all_converged, refit
from lbaflow.observation.likelihood import Likelihood
from lbaflow.population.prior import Floats, group_values
from lbaflow.sampling.fit import Fit, GroupValue
from lbaflow.sampling.stopping import StoppingRule
from lbaflow.seeds import generator
from lbaflow.spec.sampler import Sampler

GROUP_R_HAT = 1.02


def group_odds(replicate: Replicate, *, sampler: Sampler, group_value: GroupValue) -> list[Row]:
    """The true difference and the log odds, for each pair of groups and each measure."""
    design = replicate.design
    fits = refit(design, replicate.seed, sampler, StoppingRule(sampler.ess, GROUP_R_HAT, focus=group_value))
    true = measures(design, group_values(design, replicate.location, replicate.scale, group_value))
    pairs = {comparison: (earlier, later) for comparison, earlier, later in group_pairs(design.groups)}
    return [
        {
            "comparison": odds.comparison,
            "parameter": odds.parameter,
            "true_difference": float(np.diff(true[odds.parameter][list(pairs[odds.comparison])])[0]),
            "log_odds": odds.log_odds,
            "converged": all_converged(fits),
            "mcse": odds.mcse,
            "is_bound": odds.is_bound,
        }
        for odds in compare_groups(fits, group_value)
    ]


def ranks(replicate: Replicate, *, sampler: Sampler) -> list[Row]:
    """The truth's rank among posterior draws: for locations, scales, one person at random, and the log likelihood.

    One person only, since the ranks of people in one replicate are not independent.
    """
    design, rng = replicate.design, generator(replicate.seed, "ranks")
    fits = refit(design, replicate.seed, sampler)
    parts = [(fit.location, fit.scale, fit.person, fit.log_likelihood) for fit in fits]
    draws = tuple(np.concatenate(list(map(_spaced, part)), axis=2) for part in zip(*parts, strict=True))
    true = (replicate.location, replicate.scale, replicate.person, Likelihood(design).by_person(replicate.person))
    # The truth goes first, as if it were one more draw.
    together = tuple(np.concatenate([one[None, None], many], axis=1) for one, many in zip(true, draws, strict=True))
    labels, columns = Fit.of(design, together, sampler, replicate.seed, 0, 0).columns()
    subject = design.subjects[rng.integers(len(design.subjects))]
    series = {
        (level, "" if level == "person" else unit, parameter): columns[0, :, k]
        for k, (level, unit, parameter) in enumerate(labels)
        if level in ("location", "scale") or (level, unit) == ("person", subject)
    }
    series["data", "", "log likelihood"] = together[-1][0].sum(axis=-1)
    return [
        {
            "level": level,
            "unit": unit,
            "parameter": parameter,
            "rank": int((values[1:] < values[0]).sum() + rng.integers((values == values[0]).sum())),
            "converged": all_converged(fits),
        }
        for (level, unit, parameter), values in series.items()
    ]


def _spaced(draws: Floats) -> Floats:
    """RANKED_DRAWS nearly independent draws, as one chain."""
    pooled = draws.reshape(-1, *draws.shape[2:])
    return pooled[None, np.linspace(0, len(pooled) - 1, RANKED_DRAWS).astype(int)]


def estimates(replicate: Replicate, *, sampler: Sampler, group_value: GroupValue) -> list[Row]:
    """True values beside posterior means and HDIs, for groups and for people."""
    design, rows = replicate.design, []
    fits = refit(design, replicate.seed, sampler)
    true_groups = group_values(design, replicate.location, replicate.scale, group_value)
    true = {"group": dict(zip(design.groups, true_groups, strict=True))}
    true["person"] = dict(zip(design.subjects, replicate.person, strict=True))
    for fit in fits:
        levels = [("person", fit.design.subjects, fit.person)]
        levels += [("group", list(fit.design.groups), fit.group_values(group_value))] * fit.design.is_hierarchical
        for level, units, draws in levels:
            pooled = draws.reshape(-1, *draws.shape[2:])
            mean, (low, high) = pooled.mean(axis=0), hdi(pooled)
            rows += [
                {"level": level, "unit": unit, "parameter": name, "true": true[level][unit][j], "estimate": mean[u, j]}
                | {"hdi_low": low[u, j], "hdi_high": high[u, j], "converged": all_converged(fits)}
                for u, unit in enumerate(units)
                for j, name in enumerate(design.parameter_names)
            ]
    return rows


def model_scores(replicate: Replicate, *, sampler: Sampler, designs: Mapping[str, Design]) -> list[Row]:
    """Every model's DIC on the replicate's trials."""
    trials = replicate.design.trials
    fitted = {model: refit(design.with_trials(trials), replicate.seed, sampler) for model, design in designs.items()}
    table = dic_table({"": {model: score(fits) for model, fits in fitted.items()}})
    converged = all(map(all_converged, fitted.values()))
    return [
        {"model": row["model"], "dic": row["dic"], "preferred": row["preferred"], "converged": converged}
        for row in table.to_dict("records")
    ]
