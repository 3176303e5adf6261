"""The sampler's state, and what moves may do with a person without knowing the population.

People are held as deviations from their group's location, in units of its scale, and scales as logs: under a
gamma prior of small shape, a scale really comes within rounding error of zero.
"""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.design.design import Design
from lbaflow.observation.kernel import log_likelihood
from lbaflow.population.hierarchy import Hierarchy, is_allowed
from lbaflow.population.prior import draw_prior
from lbaflow.simd.arrays import Floats, add_scaled, copy, dot, scratch
from lbaflow.simd.compiling import compiled, inlined
from lbaflow.simd.random import normal
from lbaflow.surrogate.laplace import Laplace, build_covariance, follow
from lbaflow.surrogate.nodes import Surrogate


class Target(NamedTuple):
    hierarchy: Hierarchy
    surrogate: Surrogate
    laplace: Laplace


class State(NamedTuple):
    location: Floats
    """(group, parameter); what groups share is repeated for each."""
    log_scale: Floats
    scale: Floats
    deviation: Floats
    """(person, parameter)."""
    surrogate_values: Floats
    """(person,): the surrogate's log likelihood."""


def scattered_state(design: Design, values: Floats, rng: np.random.Generator) -> State:
    """People at `values`, under a group level that is scattered about theirs."""
    location, scale = draw_prior(design, rng)
    if design.is_hierarchical:
        location[:] = rng.dirichlet(np.ones(len(values))) @ values
        scale[:] = (values.std(axis=0) + 0.01) * rng.uniform(0.7, 2, values.shape[1])
    return state_at(design, location, scale, values)


def state_at(design: Design, location: Floats, scale: Floats, values: Floats) -> State:
    group = design.subject_group
    return State(location, np.log(scale), scale, (values - location[group]) / scale[group], np.zeros(len(values)))


@inlined
def person_values(state: State, group: int, person: int, values: Floats) -> None:
    for j in range(len(values)):
        values[j] = state.location[group, j] + state.scale[group, j] * state.deviation[person, j]


@inlined
def set_person(state: State, group: int, person: int, values: Floats) -> None:
    for j in range(len(values)):
        state.deviation[person, j] = (values[j] - state.location[group, j]) / state.scale[group, j]


@inlined
def draw_person(state: State, person: int, rng: np.random.Generator) -> None:
    """From their population, before any truncation."""
    for j in range(state.deviation.shape[1]):
        state.deviation[person, j] = normal(rng)


@inlined
def push_person(state: State, group: int, person: int, covariance: Floats, force: Floats, step: Floats) -> None:
    """As far as their population and the Laplace approximation let `force` move them. `step` is scratch space."""
    follow(covariance, state.scale[group], force, step)
    add_scaled(state.deviation[person], 1.0, step)


@inlined
def set_covariances(target: Target, state: State, covariance: Floats) -> None:
    """Of each person given their group, under the Laplace approximation."""
    for person, group in enumerate(target.hierarchy.group):
        build_covariance(covariance[person], target.laplace.curvature[person], state.scale[group])


@inlined
def record_groups(state: State, location: Floats, scale: Floats) -> None:
    copy(location, state.location)
    copy(scale, state.scale)


@compiled
def update_surrogate(hierarchy: Hierarchy, surrogate: Surrogate, state: State, person: int, gradient: Floats) -> float:
    """Bring a person's `surrogate_values` up to date, and return it plus their deviations' log prior."""
    values = scratch(len(hierarchy.priors), gradient)
    person_values(state, hierarchy.group[person], person, values)
    state.surrogate_values[person] = -math.inf
    if is_allowed(hierarchy.priors, values):
        plain = log_likelihood(surrogate.model, surrogate.nodes, person, values, gradient, surrogate.nodes.rt[:0])
        state.surrogate_values[person] = plain + dot(surrogate.tilt[person], values)
        for j in range(len(gradient)):
            gradient[j] += surrogate.tilt[person, j]
    return person_log_density(state, person)


@inlined
def person_log_density(state: State, person: int) -> float:
    return state.surrogate_values[person] - 0.5 * dot(state.deviation[person], state.deviation[person])


@compiled
def copy_state(target: State, source: State, first: int, stop: int) -> None:
    """The group level, and the people from `first` up to `stop`."""
    copy(target.location, source.location)
    copy(target.log_scale, source.log_scale)
    copy(target.scale, source.scale)
    copy(target.deviation[first:stop], source.deviation[first:stop])
    copy(target.surrogate_values[first:stop], source.surrogate_values[first:stop])
