"""Hamiltonian moves: one person given their group, or the locations with everybody following.

A trajectory that meets the boundary at zero bounces off it.
"""

import math

import numpy as np

from lbaflow.population.geometry import Motion, glide, potential_of
from lbaflow.population.hierarchy import Hierarchy
from lbaflow.population.metric import HmcBlock, Metric, kick, moving_part, set_metric, set_velocity
from lbaflow.population.state import State, Target, copy_state
from lbaflow.simd.arrays import Floats, add_scaled, clear, dot, scratch
from lbaflow.simd.compiling import compiled, inlined
from lbaflow.simd.random import accepts, chance_of, normal

# A trajectory this far off in energy is lost.
DIVERGED = 1000.0
MAX_BOUNCES = 200


@inlined
def _drift(hierarchy: Hierarchy, state: State, metric: Metric, block: HmcBlock, motion: Motion, time: float) -> bool:
    momentum, boundary_normal = (
        moving_part(hierarchy, block, motion.momentum),
        moving_part(hierarchy, block, motion.boundary_normal),
    )
    for _ in range(MAX_BOUNCES):
        set_velocity(hierarchy, metric, block, motion.momentum, motion.velocity)
        time = glide(hierarchy, state, block, motion, time)
        if not time > 0:
            return True
        clear(boundary_normal)
        kick(hierarchy, metric, block, motion.force, 1.0, 0.0, motion.boundary_normal)
        add_scaled(
            momentum, -2 * dot(momentum, boundary_normal) / dot(boundary_normal, boundary_normal), boundary_normal
        )
    return False


@compiled
def hamiltonian_move(
    target: Target,
    state: State,
    before: State,
    covariance: Floats,
    metric: Metric,
    motion: Motion,
    block: HmcBlock,
    step: float,
    steps: int,
    rng: np.random.Generator,
) -> float:
    """Each of `steps` turns through an angle of `step`. Returns the chance with which the trajectory was accepted."""
    hierarchy, gradient = target.hierarchy, scratch(len(target.hierarchy.priors), covariance)
    copy_state(before, state, block.first, block.stop)
    set_metric(target, state, covariance, block, metric)
    momentum = moving_part(hierarchy, block, motion.momentum)
    for k in range(len(momentum)):
        momentum[k] = normal(rng)

    initial, log_ratio, stride = 0.5 * dot(momentum, momentum), -math.inf, math.sin(step)
    for leap in range(steps + 1):
        potential = potential_of(target, state, block, motion.force, gradient)
        initial += potential if leap == 0 else 0.0
        kick(
            hierarchy, metric, block, motion.force, stride if 0 < leap < steps else stride / 2, stride, motion.momentum
        )
        if leap == steps:
            log_ratio = initial - potential - 0.5 * dot(momentum, momentum)
        elif not (potential < initial + DIVERGED and _drift(hierarchy, state, metric, block, motion, stride)):
            break
    if not accepts(log_ratio, rng):
        copy_state(state, before, block.first, block.stop)
    return chance_of(log_ratio)
