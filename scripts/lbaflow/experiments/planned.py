"""The designs and populations of studies that have not been run."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lbaflow.design.blank import blank_trials
from lbaflow.design.design import Design
from lbaflow.errors import InputError, require_exactly
from lbaflow.experiments.replicate import Populations
from lbaflow.observation.simulation import simulate_trials
from lbaflow.seeds import generator
from lbaflow.spec.model import AUTO, ModelSpec
from lbaflow.trials.cut import default_cut
from lbaflow.trials.limits import MAX_PEOPLE, MAX_TRIALS

type Stated = Mapping[str, Mapping[str, tuple[float, float]]]
"""{group: {parameter: (location, scale)}}."""

_PILOT_TRIALS = 2000


def resized(pilot: Design, people: int, trials: int) -> Design:
    """So many people a group and trials a cell. They take the cells and RT windows of its real people in turn."""
    columns = ["group", *pilot.spec.factors, *["stimulus"] * bool(pilot.responses), "window_low", "window_high"]
    cells = pilot.trials[["subject", *columns]].drop_duplicates().sort_values(columns)
    rows = len(cells) / len(pilot.subjects) * len(pilot.groups) * people * trials
    if rows > MAX_TRIALS or people * len(pilot.groups) > MAX_PEOPLE:
        limits = f"the limits are {MAX_PEOPLE:,} people and {MAX_TRIALS:,} trials in all"
        raise InputError(f"planning: {people:,} people a group with {trials:,} trials a cell is too large; {limits}")
    copies = [
        (real[number % len(real)], f"{group} {number + 1}")
        for group in pilot.groups
        for real in [pilot.unit(group).subjects]
        for number in range(people)
    ]
    table = pd.DataFrame(copies, columns=["subject", "copy"]).merge(cells, on="subject")
    table = table.drop(columns="subject").rename(columns={"copy": "subject"}).assign(correct=1, rt=1.0)
    table = table.assign(response=table["stimulus"]) if pilot.responses else table
    return pilot.with_trials(table.loc[table.index.repeat(trials)].reset_index(drop=True))


def stated_populations(design: Design, stated: Stated) -> Populations:
    """Rates of guesses and omissions that are not stated get their priors' means."""
    require_exactly("planning.population", stated, design.groups)
    rates = [free for free in design.parameters if design.spec.declared[free.key].support == "logit"]
    usual = {free.name: (free.prior.location[0], free.prior.scale[0] / free.prior.scale[1]) for free in rates}
    stated = {group: {**usual, **own} for group, own in stated.items()}
    for group in design.groups:
        require_exactly(f"planning.population.{group}", stated[group], design.parameter_names)
    values = np.array([[stated[group][name] for name in design.parameter_names] for group in design.groups])
    if (negative := design.truncated & (values[..., 0] <= 0).any(axis=0)).any():
        raise InputError(
            f"planning.population: the location of {design.parameter_names[negative.argmax()]} must be positive"
        )
    return lambda streams: (values[..., 0], values[..., 1])


def pilot_trials(spec: ModelSpec, stated: Stated, window: tuple[Any, Any]) -> pd.DataFrame:
    """Simulated in place of real ones, for the defaults that are taken from trials: a typical person of each group."""
    if not all(limit in (AUTO, None) or isinstance(limit, float) for limit in window):
        raise InputError("rt_window: a task without trials needs numbers here")
    low, high = (None if limit == AUTO else limit for limit in window)
    own = {declared.name for declared in spec.model_family.parameters}
    formulas = {key: formula for key, formula in spec.formulas.items() if key in own}
    plain = spec.model_copy(
        update={"contaminants": None, "time_outs": "excluded", "omissions": None, "formulas": formulas}
    )
    design = Design.of(blank_trials(plain, dict.fromkeys(spec.groups, 1), _PILOT_TRIALS, (low, high)), plain)
    decisions = {
        group: {name: pair for name, pair in values.items() if not name.startswith("logit_")}
        for group, values in stated.items()
    }
    location, _ = stated_populations(design, decisions)(generator)
    trials = simulate_trials(design, location, generator(0, "pilot"))
    return trials.assign(window_low=default_cut(trials, ["group", *spec.factors])) if window[0] == AUTO else trials
