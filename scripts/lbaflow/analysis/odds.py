"""The odds that one value is larger than another, with their Monte Carlo error."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lbaflow.analysis.measures import measures
from lbaflow.population.prior import Floats
from lbaflow.sampling.diagnostics import ess_bulk, mcse
from lbaflow.sampling.fit import Fit, GroupValue

# The error that is stated for a bound: that of the log of a count of one.
BOUND_ERROR = 1.0
# What has not happened in n independent draws has, with 95% confidence, a chance below 3/n.
BOUND_DRAWS = 3


class Odds(NamedTuple):
    log_odds: float
    mcse: float
    is_bound: bool
    """No draw falls on the other side: the odds are at least this far from even."""


class GroupOdds(NamedTuple):
    comparison: str
    parameter: str
    difference: float
    log_odds: float
    mcse: float
    is_bound: bool


def group_pairs(groups: Sequence[str]) -> list[tuple[str, int, int]]:
    """Each comparison's name, and the positions of its earlier and its later group."""
    return [(f"{groups[j]} - {groups[i]}", i, j) for i, j in combinations(range(len(groups)), 2)]


def group_draws(fits: Sequence[Fit], group_value: GroupValue) -> dict[str, Floats]:
    """Each group's values as (chain, draw, parameter)."""
    return {
        group: values
        for fit in fits
        for group, values in zip(fit.design.groups, np.moveaxis(fit.group_values(group_value), 2, 0), strict=True)
    }


def are_independent(fits: Sequence[Fit]) -> bool:
    """Whether the groups share nothing, so that any draw of one goes with any draw of another."""
    return len(fits) > 1 or len(fits[0].design.spec.fit_units) > 1


def is_same(first: Floats, second: Floats) -> bool:
    """Whether two arrays hold one quantity, computed twice."""
    return first.shape == second.shape and np.allclose(first, second, rtol=1e-10, atol=1e-12)


def compare_groups(fits: Sequence[Fit], group_value: GroupValue) -> list[GroupOdds]:
    """Every pair of groups on every measure that they do not share; positive when the later-listed is larger."""
    draws = group_draws(fits, group_value)
    measured = [measures(fits[0].design, values) for values in draws.values()]
    independent = are_independent(fits)
    rows = []
    for comparison, i, j in group_pairs(list(draws)):
        for name, earlier in measured[i].items():
            later = measured[j][name]
            if not is_same(earlier, later):
                odds = odds_larger(later, earlier, independent=independent)
                rows.append(GroupOdds(comparison, name, float(later.mean() - earlier.mean()), *odds))
    return rows


def odds_larger(first: Floats, second: Floats, *, independent: bool) -> Odds:
    """The odds that `first` exceeds `second`, both (chain, draw)."""
    sign = 1 if first.mean() >= second.mean() else -1
    upper, lower = (first, second)[::sign]
    odds = _all_pairs(upper, lower) if independent else _paired(upper - lower)
    return odds._replace(log_odds=sign * odds.log_odds)


def _paired(difference: Floats) -> Odds:
    reversals = (difference < 0).astype(float)
    if not reversals.any():
        return Odds(math.log(max(_effective_size(difference) / BOUND_DRAWS, 1)), BOUND_ERROR, True)
    return _from_share(float(reversals.mean()), _error_of_mean(reversals))


def _all_pairs(upper: Floats, lower: Floats) -> Odds:
    """A two-sample U-statistic. Its error is that of each draw's share of reversals, along its own chains."""
    upper_sorted, lower_sorted = np.sort(upper, axis=None), np.sort(lower, axis=None)
    by_upper = 1 - np.searchsorted(lower_sorted, upper, side="right") / lower.size
    by_lower = np.searchsorted(upper_sorted, lower, side="left") / upper.size
    if by_lower.any():
        share = float(by_lower.mean())
        odds = _from_share(share, math.hypot(_error_of_mean(by_upper), _error_of_mean(by_lower)))
        unseen = _next_extreme(upper_sorted, lower_sorted) + _next_extreme(-lower_sorted[::-1], -upper_sorted[::-1])
        return odds._replace(mcse=math.hypot(odds.mcse, math.log1p(unseen / share)))
    # The bound is the odds once the two are slid together until a few effective draws of each have crossed.
    upper_depth, lower_depth = (
        min(math.ceil(BOUND_DRAWS * draws.size / _effective_size(draws)), draws.size // 4) for draws in (upper, lower)
    )
    gap = upper_sorted[upper_depth] - lower_sorted[-1 - lower_depth]
    crossed = np.searchsorted(upper_sorted, lower_sorted + gap, side="right").sum()
    return Odds(math.log(max(upper.size * lower.size / max(crossed, 1) - 1, 1)), BOUND_ERROR, True)


def _next_extreme(upper: Floats, lower: Floats) -> float:
    """What one more draw, just past `upper`'s lowest, would add to the share of reversals. Both are sorted.

    Far out, the share rests on a few draws, and their spread says nothing of those that a longer run would bring.
    """
    tail = upper[: len(upper) // 50 + 2]
    beyond = upper[0] - (tail[-1] - tail[:-1]).mean()
    return float(1 - np.searchsorted(lower, beyond, side="right") / len(lower)) / len(upper)


def _from_share(reversed_share: float, error: float) -> Odds:
    variance = reversed_share * (1 - reversed_share)
    return Odds(math.log((1 - reversed_share) / reversed_share), error / variance, False)


def _error_of_mean(series: Floats) -> float:
    spread = np.ptp(series)
    return float(spread * mcse(series[..., None] / spread)[0]) if spread else 0.0


def _effective_size(draws: Floats) -> float:
    """Between 1 and the number of draws; chains that never moved count as one draw."""
    return float(np.clip(np.nan_to_num(ess_bulk(draws[..., None])[0]), 1, draws.size))
