"""Differences between groups, between a factor's levels, and between groups in those differences."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lbaflow.analysis.evidence import odds_category
from lbaflow.analysis.intervals import mean_and_hdi
from lbaflow.analysis.measures import (
    Levels,
    by_condition,
    differs_by_group,
    free_kinds,
    kind_factors,
    measure_name,
    measures,
)
from lbaflow.analysis.odds import are_independent, group_draws, group_pairs, is_same, odds_larger
from lbaflow.analysis.records import KINDS
from lbaflow.design.design import Design
from lbaflow.population.prior import Floats
from lbaflow.sampling.fit import Fit, GroupValue
from lbaflow.spec.model import EVERYBODY

MAX_LEVELS_PAIRED = 8
COLUMNS = (
    *("kind", "parameter", "comparison", "mean", "hdi_low", "hdi_high", "reliable"),
    *("odds", "log_odds", "mcse", "is_bound", "evidence"),
    *("group", "baseline_group", "factor", "level", "baseline_level", "sd"),
)

Row = dict[str, Any]


class Effect(NamedTuple):
    """A change from one level of a factor to another."""

    parameter: str
    factor: str
    level: str
    baseline_level: str

    @property
    def name(self) -> str:
        return f"{self.level} - {self.baseline_level}"


def contrasts(fits: Sequence[Fit], group_value: GroupValue = "mean", odds_labels: bool = False) -> pd.DataFrame:
    """A row for each difference of the kinds `group`, `factor` and `interaction`."""
    design, independent = fits[0].design, are_independent(fits)
    draws = group_draws(fits, group_value)
    measured = {group: measures(design, values) for group, values in draws.items()}
    rows = []
    for name in measured[design.groups[0]]:
        between = _between_groups({group: own[name] for group, own in measured.items()}, independent)
        rows += [{"kind": "group", "parameter": name, **row} for row in between]
    effects = {group: dict(_effects(design, values)) for group, values in draws.items()}
    for effect in effects[design.groups[0]]:
        changes = {group: own[effect] for group, own in effects.items() if effect in own}
        rows += [_factor_row(effect) | row for row in _within_groups(changes)]
        rows += _interactions(effect, changes, independent)
    return _table(rows, odds_labels)


def main_contrasts(fits: Sequence[Fit], group_value: GroupValue = "mean", odds_labels: bool = False) -> pd.DataFrame:
    """Of the family's main measures, each averaged over the conditions and groups that it does not compare."""
    design, independent = fits[0].design, are_independent(fits)
    draws = group_draws(fits, group_value)
    rows = []
    for kind in filter(free_kinds(design).__contains__, design.spec.model_family.findings):
        averages = {group: _average(by_condition(design, values, kind).values()) for group, values in draws.items()}
        rows += [{"kind": "group", "parameter": kind, **row} for row in _between_groups(averages, independent)]
    effects = {group: dict(_effects(design, values)) for group, values in draws.items()}
    for effect in effects[design.groups[0]]:
        if effect.parameter in design.spec.model_family.findings:
            changes = {group: own[effect] for group, own in effects.items()}
            rows += [_factor_row(effect) | row for row in _within_groups({EVERYBODY: _average(changes.values())})]
            rows += _interactions(effect, changes, independent)
    # Tied groups' means can still differ a little, through their SDs.
    return _table(
        [row for row in rows if row["kind"] == "factor" or differs_by_group(design, row["parameter"])], odds_labels
    )


def _average(parts: Collection[Floats]) -> Floats:
    """Separately fitted groups may differ in their number of draws."""
    common = tuple(slice(size) for size in np.min([part.shape for part in parts], axis=0))
    return np.mean([part[common] for part in parts], axis=0)


def _factor_row(effect: Effect) -> Row:
    return {"kind": "factor", "comparison": effect.name, **effect._asdict()}


def _interactions(effect: Effect, changes: dict[str, Floats], independent: bool) -> Iterator[Row]:
    for row in _between_groups(changes, independent):
        comparison = f"({row['comparison']}) x ({effect.name})"
        yield {"kind": "interaction", **effect._asdict(), **row, "comparison": comparison}


def _table(rows: list[Row], odds_labels: bool) -> pd.DataFrame:
    rows.sort(key=lambda row: KINDS.index(row["kind"]))
    labelled = [row | {"evidence": odds_category(row["log_odds"]) if odds_labels else ""} for row in rows]
    return pd.DataFrame(labelled, columns=COLUMNS)


def group_estimates(fits: Sequence[Fit], group_value: GroupValue = "mean") -> pd.DataFrame:
    """Each group's value of each parameter and derived measure."""
    return pd.DataFrame(
        {"group": group, "parameter": name, **mean_and_hdi(draws)}
        for group, values in group_draws(fits, group_value).items()
        for name, draws in measures(fits[0].design, values).items()
    )


def _between_groups(draws: dict[str, Floats], independent: bool) -> Iterator[Row]:
    groups = list(draws)
    for comparison, i, j in group_pairs(groups):
        earlier, later = draws[groups[i]], draws[groups[j]]
        if not is_same(earlier, later):
            names = {"comparison": comparison, "group": groups[j], "baseline_group": groups[i]}
            yield names | _describe(later, earlier, independent)


def _within_groups(changes: dict[str, Floats]) -> Iterator[Row]:
    first, *others = changes.values()
    shared = bool(others) and all(is_same(first, other) for other in others)
    for group, change in ({EVERYBODY: first} if shared else changes).items():
        yield {"group": group} | _describe(change, np.zeros_like(change), independent=False)


def _describe(first: Floats, second: Floats, independent: bool) -> Row:
    odds = odds_larger(first, second, independent=independent)
    common = tuple(slice(size) for size in np.minimum(first.shape, second.shape))
    difference = first[common] - second[common]
    interval = mean_and_hdi(difference)
    return {
        **interval,
        **odds._asdict(),
        "mean": float(first.mean() - second.mean()),
        "reliable": interval["hdi_low"] > 0 or interval["hdi_high"] < 0,
        "odds": math.exp(odds.log_odds),
        "sd": float(difference.std()),
    }


def _effects(design: Design, values: Floats) -> Iterator[tuple[Effect, Floats]]:
    """Each change at each level of the other factors, and on average; or once, where they make no difference."""
    for kind in free_kinds(design):
        cells = by_condition(design, values, kind)
        for position, factor in enumerate(kind_factors(design, kind)):
            for baseline, level in _level_pairs(design.levels[factor]):
                before, after = _at_level(cells, position, baseline), _at_level(cells, position, level)
                changes = {rest: after[rest] - before[rest] for rest in before if rest in after}
                if not changes:
                    continue
                average = np.mean(list(changes.values()), axis=0)
                yield Effect(kind, factor, level, baseline), average
                if not all(is_same(change, average) for change in changes.values()):
                    for rest, change in changes.items():
                        yield Effect(measure_name(kind, rest), factor, level, baseline), change


def _level_pairs(levels: Sequence[str]) -> list[tuple[str, str]]:
    if len(levels) <= MAX_LEVELS_PAIRED:
        return list(combinations(levels, 2))
    return [(levels[0], level) for level in levels[1:]]


def _at_level(cells: dict[Levels, Floats], position: int, level: str) -> dict[Levels, Floats]:
    return {at[:position] + at[position + 1 :]: value for at, value in cells.items() if at[position] == level}
