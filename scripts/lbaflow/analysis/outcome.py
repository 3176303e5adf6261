"""What a model's likelihood is of, so that only like is compared with like."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from lbaflow.design.design import Design
from lbaflow.errors import InputError
from lbaflow.spec.formula import terms

IDENTIFYING_COLUMNS = ["subject", "correct", "rt", "window_low", "window_high"]


class Outcome(NamedTuple):
    trials_hash: str
    choices: int
    names_response: bool
    """Whether an error is scored as the response that was given, rather than as any error."""
    structure: str = ""
    """Of the model of one person's trials."""
    by_group: str = ""

    @classmethod
    def of(cls, designs: Sequence[Design]) -> Outcome:
        """The hash depends neither on the rows' order nor on how they are split among the designs."""
        tables = (design.trials[IDENTIFYING_COLUMNS].astype({"correct": int}) for design in designs)
        total = sum(int(pd.util.hash_pandas_object(table, index=False).to_numpy().sum()) for table in tables)
        spec = designs[0].spec
        formulas = [terms(spec.formula(key)) or spec.formula(key) for key in spec.declared]
        structure = repr(
            (
                spec.family,
                formulas,
                spec.time_outs,
                spec.omissions,
                spec.contaminants,
                spec.positive_drift,
                spec.renormalise,
            )
        )
        by_group = " ".join(filter(spec.differs_by_group, spec.declared))
        return cls(f"{total % 2**64:016x}", spec.choices, bool(designs[0].responses), structure, by_group)

    def differs_only_by_group(self, other: Outcome) -> bool:
        """DIC and LOO condition on the people, so they cannot rank two such models."""
        return self.structure == other.structure and self.by_group != other.by_group

    def ties_more_than(self, other: Outcome) -> bool:
        return self.structure == other.structure and set(self.by_group.split()) < set(other.by_group.split())


def error_adjustments(task: str, outcomes: dict[str, Outcome]) -> dict[str, float]:
    """What each model's log likelihood gains on an error trial, to put all of a task's models on one outcome."""
    (first, reference), *_ = outcomes.items()
    for model, outcome in outcomes.items():
        if (outcome.trials_hash, outcome.choices) != (reference.trials_hash, reference.choices):
            raise InputError(
                f"{task}: models {first} and {model} were fitted to different trials, so they cannot be compared; "
                "fit both to the same trials, with the same rt_window and choices"
            )
    any_names = any(outcome.names_response for outcome in outcomes.values())
    return {
        model: -math.log(outcome.choices - 1) if any_names and not outcome.names_response else 0.0
        for model, outcome in outcomes.items()
    }
