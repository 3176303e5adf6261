"""What to tell the user of a fit that has not converged: what is stuck, the likely cause, and its cure."""

from collections.abc import Iterator, Sequence

import numpy as np

from lbaflow.design.design import Design, responded
from lbaflow.sampling.diagnostics import ess_bulk, ess_tail, r_hat
from lbaflow.sampling.fit import Fit, Label
from lbaflow.sampling.stopping import StoppingRule

_SHOWN = 8
# The cut runs through the RTs if this share of an outcome lies in the first tenth of the way from it to the median.
_CROWDED = 0.03
_FEW_TRIALS = 100
_NEAR_CHANCE = 0.08
# A fit that needs fewer times its draws than this only needs more time.
_NEARLY = 5


def describe_failure(fit: Fit, rule: StoppingRule) -> str:
    labels, draws = fit.columns()
    draws_needed = rule.draws_needed(fit)
    stuck = np.argsort(-draws_needed)[: max(1, int((draws_needed >= 1).sum()))]
    worst = draws[:, :, stuck[:_SHOWN]]
    lines = [
        f"not converged after {fit.iterations:,} iterations a chain. {len(stuck)} quantities fall short; the worst:"
    ]
    for column, mixing, size in zip(stuck, r_hat(worst), np.minimum(ess_bulk(worst), ess_tail(worst)), strict=False):
        level, unit, parameter = labels[column]
        whose = f"subject {unit}" if level == "person" else f"the {level} for {unit}"
        lines.append(f"  {parameter} of {whose}: R-hat {mixing:.3f}, ESS {size:.0f}")
    people = list(dict.fromkeys(labels[column].unit for column in stuck if labels[column].level == "person"))
    if people:
        lines.append(f"Subjects affected: {', '.join(people[:20])}{', ...' if people[20:] else ''}.")
    causes = list(_causes(fit.design, [labels[column] for column in stuck[:_SHOWN]]))
    budget = "raise sampler.max_iterations, and the fit carries on from here."
    if draws_needed.max() < _NEARLY:
        return "\n".join([*lines, f"It is nearly there: {budget}", *causes])
    return "\n".join([*lines, *causes, f"{'Otherwise' if causes else 'The trials show no cause, so'} {budget}"])


def _causes(design: Design, worst: Sequence[Label]) -> Iterator[str]:
    trials, spec = responded(design.trials), design.spec
    above = trials["rt"] - trials["window_low"]
    crowded = ((above < above.median() / 10) & (trials["window_low"] > 0)).groupby(trials["correct"]).mean()
    if crowded.max() > _CROWDED:
        yield (
            "The lower limit of rt_window runs through the RTs, and hides the leading edge that pins the "
            "non-decision time. If you stated it, lower it or put `auto` in its place."
        )
    if odd := _guessing(design, worst):
        yield (
            f"Accuracy is near chance for {', '.join(odd)}, whose trials hardly bear on their parameters. If they did "
            f"not do the task, leave them out: `drop: {{subject: [{', '.join(odd)}]}}`."
        )
    ridge, each = spec.model_family.named("start", "threshold", "non_decision"), len(trials) / len(design.subjects)
    on_ridge = any(label.level != "person" and label.parameter.startswith(tuple(ridge)) for label in worst)
    for start in filter(spec.is_free, spec.model_family.named("start")) if on_ridge and each < _FEW_TRIALS else ():
        yield (
            f"{each:.0f} trials a person are too few to tell {', '.join(ridge[:-1])} and {ridge[-1]} apart. Fix "
            f"{start} in every model, as in `{start}: {0.5 * (spec.time_scale or 1):.2g}`."
        )


def _guessing(design: Design, worst: Sequence[Label]) -> list[str]:
    chance, people = 1 / design.spec.choices, responded(design.trials).groupby("subject")["correct"].mean()
    near = people.index[people < chance + _NEAR_CHANCE]
    stuck = dict.fromkeys(label.unit for label in worst if label.level == "person" and label.unit in near)
    return list(stuck) if 2 * len(near) < len(people) else []
