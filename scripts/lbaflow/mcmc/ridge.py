"""A Metropolis step along the curve on which a positive parameter and its shifts cancel."""

import math

import numpy as np

from lbaflow.population.state import (
    State,
    Target,
    copy_state,
    person_log_density,
    person_values,
    set_person,
    update_surrogate,
)
from lbaflow.simd.arrays import Floats, scratch
from lbaflow.simd.compiling import compiled
from lbaflow.simd.random import accepts, normal, uniform


@compiled
def ridge_move(
    target: Target, state: State, before: State, direction: Floats, person: int, rng: np.random.Generator
) -> None:
    """`direction` is -1 for values that shrink by a ratio, and 1 for the shifts that grow by its log."""
    group, values = target.hierarchy.group[person], scratch(len(direction), direction)
    step, log_jacobian = uniform(rng, 0.2, 1.5) * normal(rng), 0.0
    person_values(state, group, person, values)
    for j in range(len(values)):
        if direction[j] < 0:
            values[j] *= math.exp(-step)
            log_jacobian -= step
        else:
            values[j] += direction[j] * step
    copy_state(before, state, person, person + 1)
    set_person(state, group, person, values)
    log_density = update_surrogate(target.hierarchy, target.surrogate, state, person, values[:0])
    if not accepts(log_density - person_log_density(before, person) + log_jacobian, rng):
        copy_state(state, before, person, person + 1)
