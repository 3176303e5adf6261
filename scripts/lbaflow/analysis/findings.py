"""What a study asserts: the differences that are clear, and that every model which fits about as well has too."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from scipy.special import ndtri

from lbaflow.analysis.caveats import origin, status
from lbaflow.analysis.comparison import dic_table
from lbaflow.analysis.records import KINDS, ModelResults, scores_of

FALSE_ALARMS = 0.01
"""The chance that is allowed, over all of a task's comparisons, of asserting a difference that is not there."""
DIFFERENCE, UNCLEAR = "difference", "unclear"
NOT_NEEDED, NOT_SETTLED, TOO_SMALL, DISPUTED = (
    "fixed in the best models",
    "not converged",
    "too uncertain",
    "models disagree",
)
_WHAT = ["kind", "comparison", "parameter", "group", "baseline_group", "factor", "level", "baseline_level"]
_ESTIMATE = ["model", "mean", "hdi_low", "hdi_high", "log_odds", "is_bound", "evidence"]
COLUMNS = [
    *("task", "kind", "comparison", "parameter", "mean", "hdi_low", "hdi_high", "verdict", "reason", "dissenting"),
    *("model", "log_odds", "is_bound", "evidence", *_WHAT[3:], "status", "data"),
]


def findings(results: Mapping[str, Mapping[str, ModelResults]]) -> pd.DataFrame:
    """A row for each task, comparison and main measure that some model lets differ."""
    return pd.DataFrame([row for task, own in results.items() for row in _of_task(task, own)], columns=COLUMNS)


def needed_sds(comparisons: int) -> float:
    """How many posterior SDs from zero a difference must lie, by Bonferroni's correction."""
    return float(-ndtri(FALSE_ALARMS / 2 / comparisons))


def _of_task(task: str, models: Mapping[str, ModelResults]) -> list[dict[str, Any]]:
    ranked = dic_table(scores_of({task: models})).sort_values("delta")
    plausible = list(ranked["model"][~ranked["strongly_worse"]])
    tested: dict[tuple[str, ...], dict[str, Any]] = {}
    for name, own in models.items():
        for row in own.main_contrasts.to_dict("records"):
            tested.setdefault(tuple("" if pd.isna(row[key]) else row[key] for key in _WHAT), {})[name] = row | {
                "model": name
            }
    outcomes = {name: models[name].score.outcome for name in plausible}
    freest = [name for name, own in outcomes.items() if not any(map(own.ties_more_than, outcomes.values()))]
    best, changes = plausible[0], {name: _changes(models[name]) for name in plausible}
    converged = all(models[name].score.converged for name in plausible)
    caveats = {"task": task, "status": status(converged), "data": origin(models[best].score.simulated)}
    rows = []
    for what, by_model in tested.items():
        # DIC cannot see what groups share, so a model that only ties them has no say against their differing.
        heard = plausible if what[0] == "factor" else freest
        voters = [name for name in heard if name in by_model or _has_a_say(what, changes[name], changes[best])]
        estimates = {name: by_model.get(name) for name in voters}
        rows.append(dict(zip(_WHAT, what, strict=True)) | caveats | _judge(estimates, len(tested), converged))
    measures = [name for own in models.values() for name in own.spec.model_family.findings]
    return sorted(rows, key=lambda row: (KINDS.index(row["kind"]), measures.index(row["parameter"])))


def _has_a_say(what: tuple[str, ...], own: set[tuple[str, str]], best: set[tuple[str, str]]) -> bool:
    """Of a model that lacks this difference: whether it does so because it has no such effect of the factor."""
    named = dict(zip(_WHAT, what, strict=True))
    # Several changes together can mimic any one, so a model that needs more of them to fit no better is no rival.
    is_rival = len(own) <= len(best)
    return named["kind"] != "group" and (named["factor"], named["parameter"]) not in own and is_rival


def _changes(model: ModelResults) -> set[tuple[str, str]]:
    rows = model.main_contrasts.query("kind == 'factor'")
    return set(zip(rows["factor"], rows["parameter"], strict=True))


def _judge(estimates: Mapping[str, Mapping[str, Any] | None], comparisons: int, converged: bool) -> dict[str, Any]:
    """`estimates` are by plausible model, the best first; None where a model has no such difference."""
    best = next(filter(None, estimates.values()), None)
    if best is None:
        return {"verdict": UNCLEAR, "reason": NOT_NEEDED}
    dissenting = [
        name for name, row in estimates.items() if not (row and row["reliable"] and row["mean"] * best["mean"] > 0)
    ]
    is_clear = best["reliable"] and abs(best["mean"]) > needed_sds(comparisons) * best["sd"]
    reason = NOT_SETTLED if not converged else TOO_SMALL if not is_clear else DISPUTED if dissenting else ""
    verdict = {"verdict": UNCLEAR if reason else DIFFERENCE, "reason": reason}
    return (
        verdict | {key: best[key] for key in _ESTIMATE} | {"dissenting": ", ".join(dissenting) * (reason == DISPUTED)}
    )
