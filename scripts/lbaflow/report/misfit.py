"""Where a model's predictions miss the data, and what to change."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from lbaflow.analysis.records import ModelResults
from lbaflow.families.declaration import Role
from lbaflow.report import wording
from lbaflow.spec.formula import factors_of

# Misses that are too small to matter, however many trials make them certain, between defective CDFs.
GROUP_GAP, PERSON_GAP = 0.05, 0.1
# And as a share of the condition's median RT, or for time-outs of its trials:
TOLERATED = {"error_speed": 0.05, "leading_edge": 0.03, "slow_tail": 0.1, "time_outs": 0.03}
SDS = 3.5
"""A miss must also pass this many SDs of the predictions."""


def misfit(fitted: ModelResults) -> list[str]:
    return [*_error_speed(fitted), *_leading_edge(fitted), *_slow_tail(fitted), *_time_outs(fitted), *_curves(fitted)]


def _misses(cells: pd.DataFrame, feature: str) -> pd.DataFrame:
    """The cells that are missed, the worst first. `excess` is observed less predicted."""
    seen, expected, spread = np.array(cells[feature].tolist(), float).T
    tolerated = TOLERATED[feature] * (1 if feature == "time_outs" else cells["median"].to_numpy())
    cells = cells.assign(seen=seen, expected=expected, excess=seen - expected)
    return cells[abs(seen - expected) > np.maximum(SDS * spread, tolerated)].sort_values(
        "excess", key=lambda x: -abs(x)
    )


def _places(fitted: ModelResults, cells: pd.DataFrame) -> list[str]:
    named = len(fitted.spec.groups) > 1
    return [
        ", ".join([group] * named + list(condition)) or "all trials"
        for group, condition in zip(cells["group"], cells["condition"], strict=True)
    ]


def _describe(fitted: ModelResults, what: str, cells: pd.DataFrame, show: Callable[[float], str]) -> str:
    places, worst = _places(fitted, cells), cells.iloc[0]
    others = f" (also missed: {wording.listing(places[1:], 3, '; ')})" * (len(places) > 1)
    return f"{what} In {places[0]} it is {show(worst['seen'])}, and the model gives {show(worst['expected'])}{others}."


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


def _fixed(fitted: ModelResults, role: Role) -> str:
    """The parameter with this role, if it is fixed."""
    return next((key for key in fitted.spec.model_family.named(role) if not fitted.spec.is_free(key)), "")


def _lagging(fitted: ModelResults, *roles: Role) -> list[str]:
    """The parameters with these roles that do not follow every factor."""
    spec = fitted.spec
    return [key for key in spec.model_family.named(*roles) if set(spec.factors) - set(factors_of(spec, key))]


def _by_factors(fitted: ModelResults, role: Role) -> str:
    return wording.listing([f"'{key}: {' + '.join(['1', *fitted.spec.factors])}'" for key in _lagging(fitted, role)])


def _fast_guesses(fitted: ModelResults) -> str:
    if fitted.spec.contaminants:
        return "If the fastest responses are guesses, raise the first limit of 'rt_window' past most of them."
    return "The fastest responses may be guesses: allow for them by removing 'contaminants: null'."


def _error_speed(fitted: ModelResults) -> Iterator[str]:
    if (cells := _misses(fitted.cells, "error_speed")).empty:
        return
    pace = "faster" if cells["excess"].iloc[0] < 0 else "slower"
    text = _describe(
        fitted,
        f"Errors are {pace} than the model allows, going by their median RT less that of correct responses.",
        cells,
        _milliseconds,
    )
    if key := _fixed(fitted, "error_speed"):
        yield f"{text} Add '{key}: free' to every model, which lets errors be faster or slower."
    elif formula := _by_factors(fitted, "error_speed"):
        yield f"{text} Let their speed differ by condition, with {formula}."
    else:
        yield f"{text} {_fast_guesses(fitted)}"


def _leading_edge(fitted: ModelResults) -> Iterator[str]:
    if (cells := _misses(fitted.cells, "leading_edge")).empty:
        return
    text = _describe(fitted, "The model misses the leading edge, the 5% quantile of the RTs.", cells, _milliseconds)
    excess = np.array([seen - expected for seen, expected, _ in fitted.cells["leading_edge"]])
    if (formula := _by_factors(fitted, "non_decision")) and np.ptp(excess) > abs(excess).max() / 2:
        yield f"{text} The miss differs by condition, as when non-decision time does: try {formula}."
    elif key := _fixed(fitted, "non_decision"):
        yield f"{text} {key} is fixed at a value that does not suit them: free it."
    elif cells["excess"].iloc[0] < 0 or not fitted.spec.contaminants:
        yield f"{text} {_fast_guesses(fitted)}"
    else:
        yield f"{text} The model may expect more guesses than there are: lower the rate of 'contaminants'."


def _slow_tail(fitted: ModelResults) -> Iterator[str]:
    if (cells := _misses(fitted.cells, "slow_tail")).empty:
        return
    text = _describe(fitted, "The model misses the slow tail, the 95% quantile of the RTs.", cells, _milliseconds)
    if cells["excess"].iloc[0] > 0:
        yield f"{text} Such late responses may be lapses: end 'rt_window' before most of them{_and_exclude(fitted)}."
    elif np.isinf(fitted.window["high"][1]):
        yield (
            f"{text} If slow trials were cut off or removed, make the second limit of 'rt_window' that time, or 'auto'."
        )
    else:
        yield f"{text} {_thinner_tail(fitted)}"


def _and_exclude(fitted: ModelResults) -> str:
    return ", with 'time_outs: excluded'" * (fitted.spec.time_outs == "censored")


def _thinner_tail(fitted: ModelResults) -> str:
    if key := _fixed(fitted, "error_speed"):
        return f"The correct drift may vary less than the model assumes: add '{key}: free' to every model."
    return (
        "People may hurry as the deadline nears, which the model does not describe. Fit only the earlier RTs, by "
        f"ending 'rt_window' sooner{_and_exclude(fitted)}."
    )


def _time_outs(fitted: ModelResults) -> Iterator[str]:
    if (cells := _misses(fitted.cells, "time_outs")).empty:
        return
    text = _describe(fitted, "The model misses the share of time-outs.", cells, "{:.1%}".format)
    if cells["excess"].iloc[0] < 0:
        yield f"{text} {_thinner_tail(fitted)}"
    else:
        yield (
            f"{text} If the real deadline came before the one that 'rt_window' states, correct it, or put 'auto' in "
            "its place. Otherwise the others are lapses, which are left out and do no harm."
        )


def _curves(fitted: ModelResults) -> Iterator[str]:
    cells, people = _apart(fitted.cells, GROUP_GAP), _apart(fitted.people, PERSON_GAP)
    if len(cells):
        fixed = _lagging(fitted, "threshold", "drift", "non_decision")
        yield (
            f"The model misses the data in {len(cells)} of {wording.count(len(fitted.cells), 'cell')} "
            f"({wording.listing(_places(fitted, cells), 4, '; ')}): predicted and observed cumulative probabilities "
            f"differ by up to {cells['gap'].max():.2f}."
            + f" The factors do not yet move {wording.listing(fixed)}: try models in which they do."
            * bool(fixed)
        )
    if len(people):
        yield (
            f"The model misses the data of {wording.people(list(people['subject']))}, by up to "
            f"{people['gap'].max():.2f} in cumulative probability. Look at the fit to each person; 'drop: {{subject: "
            "[...]}' leaves out any who did not do the task."
        )


def _apart(rows: pd.DataFrame, tolerated: float) -> pd.DataFrame:
    return rows[rows["gap"] > np.maximum(rows["chance_gap"], tolerated)].sort_values("gap", ascending=False)
