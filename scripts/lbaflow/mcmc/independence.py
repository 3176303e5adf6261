"""Proposing a person afresh, whatever their present values. These moves cross between distant modes."""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.population.state import (
    State,
    Target,
    copy_state,
    draw_person,
    person_log_density,
    person_values,
    set_person,
    update_surrogate,
)
from lbaflow.simd.arrays import Floats, Integers, Records, dot, scratch, solve_upper
from lbaflow.simd.compiling import compiled
from lbaflow.simd.random import accepts, normal, uniform

# Tails heavier than the posterior's, so that no chain is stranded where proposals seldom go.
DEGREES_OF_FREEDOM = 7.0


class ModeMixture(NamedTuple):
    """For some people, an even mixture of Student's t about their modes. Truncated parameters are in logs."""

    person: Integers
    """(row,)."""
    centre: Floats
    """(row, component, parameter)."""
    root: Floats
    """(row, component, parameter, parameter): the upper Cholesky factor of the precision."""


@compiled
def population_proposal(target: Target, state: State, before: State, person: int, rng: np.random.Generator) -> None:
    """From their population, which succeeds where their trials say little."""
    copy_state(before, state, person, person + 1)
    draw_person(state, person, rng)
    update_surrogate(target.hierarchy, target.surrogate, state, person, state.surrogate_values[:0])
    if not accepts(state.surrogate_values[person] - before.surrogate_values[person], rng):
        copy_state(state, before, person, person + 1)


@compiled
def _log_proposal(priors: Records, centre: Floats, root: Floats, values: Floats) -> float:
    size, density, log_jacobian = len(values), 0.0, 0.0
    position, offset = scratch(size, values), scratch(size, values)
    for j in range(size):
        position[j] = math.log(values[j]) if priors[j].truncated else values[j]
        log_jacobian -= position[j] if priors[j].truncated else 0.0
    for component in range(len(centre)):
        squares, height = 0.0, 1.0
        for j in range(size):
            offset[j] = position[j] - centre[component, j]
        for j in range(size):
            squares, height = squares + dot(root[component, j], offset) ** 2, height * root[component, j, j]
        density += height * (1 + squares / DEGREES_OF_FREEDOM) ** (-(DEGREES_OF_FREEDOM + size) / 2)
    return math.log(density) + log_jacobian


@compiled
def mixture_proposal(
    target: Target, state: State, before: State, mixtures: ModeMixture, row: int, rng: np.random.Generator
) -> None:
    """From a mixture about their modes, whose shapes may differ too much for a jump to land."""
    person, centre, root = mixtures.person[row], mixtures.centre[row], mixtures.root[row]
    priors, group = target.hierarchy.priors, target.hierarchy.group[person]
    values, component = scratch(len(priors), centre), int(uniform(rng, 0.0, len(centre)))
    person_values(state, group, person, values)
    log_ratio = _log_proposal(priors, centre, root, values) - person_log_density(state, person)

    stretch = math.sqrt(DEGREES_OF_FREEDOM / 2 / rng.standard_gamma(DEGREES_OF_FREEDOM / 2))
    for j in range(len(values)):
        values[j] = stretch * normal(rng)
    solve_upper(root[component], values)
    copy_state(before, state, person, person + 1)
    for j in range(len(values)):
        values[j] = (
            math.exp(centre[component, j] + values[j]) if priors[j].truncated else centre[component, j] + values[j]
        )
    set_person(state, group, person, values)
    log_ratio += update_surrogate(target.hierarchy, target.surrogate, state, person, values[:0])
    if not accepts(log_ratio - _log_proposal(priors, centre, root, values), rng):
        copy_state(state, before, person, person + 1)
