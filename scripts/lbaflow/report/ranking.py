"""What the comparisons by DIC and by LOO share."""

from collections.abc import Mapping
from itertools import combinations

import pandas as pd

from lbaflow.analysis.evidence import ERRORS_TO_CLEAR
from lbaflow.analysis.outcome import Outcome
from lbaflow.report import wording


def winners(rows: pd.DataFrame, is_behind: pd.Series) -> pd.Series:
    """Each task's best model, if it has rivals and all of them are behind."""
    rivals = (is_behind & ~rows["preferred"]).groupby(rows["task"])
    return rows["preferred"] & (rivals.transform("sum") == rivals.transform("size") - 1) & rivals.transform("any")


def dic_winners(dic: pd.DataFrame) -> pd.Series:
    return winners(dic, dic["delta"] > ERRORS_TO_CLEAR * dic["delta_mcse"])


def verdict(
    criterion: str, rows: pd.DataFrame, error: pd.Series, is_ruled_out: pd.Series, clear: str, needed: str
) -> str:
    """Of one task's two or more models. `error` is that of each one's `delta` from the best."""
    best, others = list(rows["model"][rows["preferred"]]), rows[~rows["preferred"]].sort_values("delta")
    task, names = rows["task"].iloc[0], _models(best)
    if others.empty:
        return f"In task {task}, {criterion} cannot choose among {names}."
    second = others.iloc[0]
    lead = f"{wording.number(second['delta'])} (error {wording.number(error[others.index[0]])})"
    if rivals := list(others["model"][~is_ruled_out[others.index]]):
        return (
            f"In task {task}, {criterion} cannot separate {names} from {_models(rivals)}. The lead over "
            f"{_models([second['model']])} is {lead}; it takes {needed} to rule a model out."
        )
    return (
        f"In task {task}, {criterion} prefers {names}, ahead of {_models([second['model']])} by {lead}, which is "
        f"{clear}."
    )


def _models(names: list[str]) -> str:
    return f"the model{'s' * (len(names) > 1)} {wording.listing(names)}"


def unrankable(criterion: str, outcomes: Mapping[str, Mapping[str, Outcome]]) -> list[str]:
    """A warning for each task that has models which differ only in what groups share."""
    warnings = []
    for task, own in outcomes.items():
        pairs = [pair for pair in combinations(own, 2) if own[pair[0]].differs_only_by_group(own[pair[1]])]
        if pairs:
            warnings.append(
                f"In task {task}, some models differ only in 'by_group': "
                f"{wording.listing([' and '.join(pair) for pair in pairs], separator='; ')}. {criterion} conditions on "
                "the people, so it cannot rank those, and none of them wins over another. Whether groups differ is "
                "answered by the findings."
            )
    return warnings
