"""The crossover proposal of differential evolution, and the default sampler's use of it."""

import math

import numpy as np

from lbaflow.population.state import State, Target, copy_state, person_log_density, push_person, update_surrogate
from lbaflow.simd.arrays import Floats, scratch, times
from lbaflow.simd.compiling import compiled
from lbaflow.simd.random import accepts, uniform

JITTER = 0.001


@compiled
def crossover_step(population: Floats, own: int, factor: float, rng: np.random.Generator, step: Floats) -> None:
    """`factor` times the difference between two rows other than `own`, plus jitter."""
    first = second = own
    while first == own:
        first = int(uniform(rng, 0.0, len(population)))
    while second in (own, first):
        second = int(uniform(rng, 0.0, len(population)))
    for j in range(len(step)):
        step[j] = factor * (population[first, j] - population[second, j]) + uniform(rng, -JITTER, JITTER)


@compiled
def usual_factor(size: int) -> float:
    return 2.38 / math.sqrt(2 * size)


@compiled
def de_mcz_move(
    target: Target,
    state: State,
    before: State,
    covariance: Floats,
    history: Floats,
    factor: float,
    person: int,
    rng: np.random.Generator,
) -> None:
    """DE-MCz (ter Braak & Vrugt, 2008): crossover from points fixed in burn-in, so that no chain looks at another."""
    size = len(covariance)
    step, force = scratch(size, history), scratch(size, history)
    crossover_step(history, -1, factor, rng, step)
    times(step, target.laplace.curvature[person], force)

    copy_state(before, state, person, person + 1)
    push_person(state, target.hierarchy.group[person], person, covariance, force, step)
    log_density = update_surrogate(target.hierarchy, target.surrogate, state, person, step[:0])
    if not accepts(log_density - person_log_density(before, person), rng):
        copy_state(state, before, person, person + 1)
