"""The models of a first config, which can tell the usual explanations of an effect apart."""

from collections.abc import Sequence
from typing import Any

from lbaflow.analysis.misses import misses
from lbaflow.model.design import Design
from lbaflow.model.spec import Sampler
from lbaflow.seeds import generator

_PEOPLE, _CLIMBS = 100, 2
# Fewer than the report asks for, since a needless sv costs less than a missing one.
_SDS = 2.5


def drafted_models(factors: Sequence[str], free_sv: bool) -> tuple[dict[str, dict[str, Any]], str]:
    """The models, the fullest last, and the reason for them.

    vc never varies without ve, or a general speeding would read as sensitivity. No model frees t0 together with B,
    since the two trade against each other so freely that people who hurry can come out as more cautious.
    """
    paired = " + ".join(["1", *factors])
    threshold, drift = {"B": paired}, {"vc": paired, "ve": paired}
    rivals = {"threshold": threshold, "drift": drift, "non_decision": {"t0": paired}, "both": threshold | drift}
    models: dict[str, dict[str, Any]] = {"baseline": {}, **(rivals if factors else {})}
    reasons = ["`1 + factor` gives each person a baseline and a shift, which keeps their conditions paired."]
    reasons = reasons * bool(factors) + ["The speed of errors calls for a free sv."] * free_sv
    return {name: model | ({"sv": "free"} if free_sv else {}) for name, model in models.items()}, " ".join(reasons)


def errors_call_for_sv(design: Design) -> bool:
    """Whether, at each person's best fit without sv, the model misses the speed of errors."""
    from lbaflow.analysis.predictive import predictive_checks
    from lbaflow.model.likelihood import Likelihood
    from lbaflow.sampling.fit import Fit
    from lbaflow.sampling.guesses import usual_guesses
    from lbaflow.sampling.starts import lone_climber

    some = design.subjects[:: -(-len(design.subjects) // _PEOPLE)]
    design = design.with_trials(design.trials[design.trials["subject"].isin(some)].reset_index(drop=True)).pooled()
    likelihood = Likelihood(design)
    climber = lone_climber(likelihood)
    modes = climber.climb(usual_guesses(likelihood, _CLIMBS, generator(0, "init")))
    best = climber.values(modes.position[modes.height.argmax(axis=0), climber.people])[None, None]
    cells, _ = predictive_checks([Fit.of(design, (best,) * 4, Sampler(), 0, 0, 0)])
    return not misses(cells, "error_speed", _SDS).empty
