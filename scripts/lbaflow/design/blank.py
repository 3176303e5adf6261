"""Tables of trials whose outcomes are yet to be simulated."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lbaflow.errors import InputError
from lbaflow.spec.formula import has_bias
from lbaflow.spec.model import ModelSpec


def blank_trials(
    spec: ModelSpec,
    people: Mapping[str, int],
    trials_per_cell: int,
    window: tuple[float | None, float | None] = (None, None),
) -> pd.DataFrame:
    """So many people in each group, each with so many trials in every cell of the factors."""
    if has_bias(spec):
        raise InputError("a formula with `accumulator` needs real trials, which name the stimuli and responses")
    if spec.contaminants and not spec.contaminants.rt:
        raise InputError("contaminants.rt: is needed to simulate guesses, as in [0, 2]")
    subjects = [(f"{group}_{number + 1}", group) for group in spec.groups for number in range(people[group])]
    table = pd.DataFrame(subjects, columns=["subject", "group"])
    for name, levels in spec.factors.items():
        table = table.merge(pd.DataFrame({name: levels}), how="cross")
    table = table.loc[table.index.repeat(trials_per_cell)].reset_index(drop=True)
    return table.assign(correct=1, rt=1.0, window_low=float(window[0] or 0), window_high=float(window[1] or np.inf))
