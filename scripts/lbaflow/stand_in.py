"""Simulated trials that stand in for real ones."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lbaflow.config.stand_in import Recipe, StatedPopulation
from lbaflow.design.blank import blank_trials
from lbaflow.design.design import Design
from lbaflow.errors import InputError, require_exactly
from lbaflow.observation.simulation import simulate_trials
from lbaflow.population.prior import Floats, draw_people
from lbaflow.seeds import generator
from lbaflow.spec.model import ModelSpec
from lbaflow.trials.limits import MAX_TRIALS


def make_stand_in(
    recipe: Recipe,
    task: str,
    seed: int,
    *,
    groups: Sequence[str],
    choices: int,
    factors: Mapping[str, Sequence[str]],
    positive_drift: bool,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials, before any RT cut, and each person's true values.

    The study's name plays no part, so two studies with the same task and recipe analyse the same trials.
    """
    spec = ModelSpec(
        family=recipe.family,
        formulas=recipe.formulas,
        groups=tuple(groups),
        choices=choices,
        factors={name: tuple(levels) for name, levels in factors.items()},
        contaminants=recipe.contaminants,
        positive_drift=positive_drift,
    )
    rng = generator(seed, task, "stand-in")
    design = Design.of(_skeleton(recipe, spec), spec)
    values = _drawn(recipe.population, design, rng) if recipe.population else _stated(recipe.people or {}, design)
    trials = simulate_trials(design, values, rng)[["subject", "group", *factors, "correct", "rt"]]
    truth = pd.DataFrame(values, columns=design.parameter_names)
    truth.insert(0, "group", np.array(groups)[design.subject_group])
    truth.insert(0, "subject", design.subjects)
    return trials.round({"rt": 4}), truth


def _skeleton(recipe: Recipe, spec: ModelSpec) -> pd.DataFrame:
    """Every person in every cell, with outcomes that are yet to be drawn."""
    if recipe.population:
        sizes = dict.fromkeys(spec.groups, recipe.population.people_per_group)
    else:
        sizes = {group: len(next(iter(values.values()))) for group, values in (recipe.people or {}).items()}
        require_exactly("simulate: people", sizes, spec.groups)
    rows = sum(sizes.values()) * recipe.trials_per_cell * np.prod([float(len(own)) for own in spec.factors.values()])
    if rows > MAX_TRIALS:
        raise InputError(f"simulate: the recipe makes {rows:,.0f} trials; the limit is {MAX_TRIALS:,}")
    return blank_trials(spec, sizes, recipe.trials_per_cell)


def _stated(people: Mapping[str, Mapping[str, Sequence[float]]], design: Design) -> Floats:
    names = design.parameter_names
    for group in design.groups:
        require_exactly(f"simulate: people: {group}", people[group], names)
    values = np.hstack([[people[group][name] for name in names] for group in design.groups]).T
    for name, column, truncated in zip(names, values.T, design.truncated, strict=True):
        if truncated and column.min() <= 0:
            raise InputError(f"simulate: people: {name} must be positive, not {column.min():g}")
    return values


def _drawn(population: StatedPopulation, design: Design, rng: np.random.Generator) -> Floats:
    names = design.parameter_names
    require_exactly("simulate: population: location", population.location, names)
    require_exactly("simulate: population: scale", population.scale, names)
    location = np.empty((len(design.groups), len(names)))
    for j, name in enumerate(names):
        stated = population.location[name]
        by_group = stated if isinstance(stated, dict) else dict.fromkeys(design.groups, stated)
        require_exactly(f"simulate: population: location: {name}", by_group, design.groups)
        location[:, j] = [by_group[group] for group in design.groups]
    scale = np.broadcast_to([population.scale[name] for name in names], location.shape)
    return draw_people(design, location, scale, rng)
