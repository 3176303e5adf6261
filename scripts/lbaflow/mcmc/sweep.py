"""One chain of the default sampler: delayed acceptance, with a surrogate likelihood.

A sweep runs the schedule of moves forwards or backwards, at random, which makes it reversible for the surrogate's
posterior. One Metropolis test on the exact likelihood then makes it so for the true posterior.
"""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.mcmc.crossover import de_mcz_move, usual_factor
from lbaflow.mcmc.hamiltonian import hamiltonian_move
from lbaflow.mcmc.independence import ModeMixture, mixture_proposal, population_proposal
from lbaflow.mcmc.ridge import ridge_move
from lbaflow.observation.kernel import Nodes, log_likelihood
from lbaflow.population.geometry import Motion
from lbaflow.population.metric import HmcBlock, Metric
from lbaflow.population.state import (
    State,
    Target,
    copy_state,
    person_values,
    record_groups,
    set_covariances,
    update_surrogate,
)
from lbaflow.population.updates import Detached, group_update
from lbaflow.population.walk import Measurements
from lbaflow.simd.arrays import Floats, Records, copy, scratch
from lbaflow.simd.compiling import compiled, entry_point, macro
from lbaflow.simd.random import accepts, uniform

# docs/sampler.md describes each.
CROSSOVER, JUMP, NON_DECISION_JUMP, FROM_POPULATION, MIXTURE, PERSON, LOCATIONS, CENTRED, MARGINAL, RIDGE = range(10)
# `which` is a person, a parameter or a row of the mixtures; for the locations, the number of people.
# `length` is a trajectory's duration, the rounds of a walk, or a row of the ridges.
MOVE = np.dtype([("kind", "i8"), ("which", "i8"), ("length", "f8"), ("chance", "f8")])

# The share of trajectories that may be rejected, times the root of their duration: long ones meet stiffer places.
REJECTION = 0.27
MAX_LEAPS = 128
MAX_STEP = 1.3


class Plan(NamedTuple):
    schedule: Records
    history: Floats
    """(person, draw, parameter): burn-in draws, for crossover."""
    non_decision_points: Floats
    """(person, point, parameter): points whose differences carry the non-decision time past a fast trial."""
    mixtures: ModeMixture
    step_scale: Floats
    """(person,): how fast each moves of their own accord while the locations move."""
    ridges: Floats
    """(row, parameter)."""
    learning_rate: float = 0.0
    """Of the step sizes. Zero after burn-in."""
    exact: bool = True
    """Whether sweeps face the exact test. True but for the start of burn-in."""


class Work(NamedTuple):
    before_sweep: State
    before_move: State
    covariance: Floats
    metric: Metric
    motion: Motion
    detached: Detached
    measured: Measurements


class Draws(NamedTuple):
    location: Floats
    scale: Floats
    person: Floats
    log_likelihood: Floats


@macro
def _move(
    target: Target, plan: Plan, state: State, steps: Floats, work: Work, move: Records, rng: np.random.Generator
) -> None:
    which, before, covariance = move.which, work.before_move, work.covariance
    if move.kind in (CROSSOVER, JUMP, NON_DECISION_JUMP):
        points = plan.non_decision_points[which] if move.kind == NON_DECISION_JUMP else plan.history[which]
        factor = usual_factor(points.shape[1]) if move.kind == CROSSOVER else 1.0
        de_mcz_move(target, state, before, covariance[which], points, factor, which, rng)
    elif move.kind == FROM_POPULATION:
        population_proposal(target, state, before, which, rng)
    elif move.kind == MIXTURE:
        mixture_proposal(target, state, before, plan.mixtures, which, rng)
    elif move.kind == RIDGE:
        ridge_move(target, state, before, plan.ridges[int(move.length)], which, rng)
    elif move.kind in (CENTRED, MARGINAL):
        marginal, rounds = move.kind == MARGINAL, int(move.length)
        group_update(target, state, before, covariance, work.detached, work.measured, which, marginal, rounds, rng)
    else:
        together = move.kind == LOCATIONS
        block = HmcBlock(0 if together else which, which if together else which + 1, plan.step_scale, together)
        # An occasional small step gets out of corners that are stiffer than the metric knows.
        step = steps[which] * (uniform(rng, 0.8, 1.2) if uniform(rng, 0.0, 1.0) < 0.9 else uniform(rng, 0.1, 0.8))
        leaps = int(min(move.length * uniform(rng, 0.6, 1.4) / steps[which] + 1, MAX_LEAPS))
        chance = hamiltonian_move(target, state, before, covariance, work.metric, work.motion, block, step, leaps, rng)
        surplus = chance - (1 - REJECTION / math.sqrt(move.length))
        steps[which] = min(steps[which] * math.exp(plan.learning_rate * surplus), MAX_STEP)


@macro
def _sweep(target: Target, plan: Plan, state: State, steps: Floats, work: Work, rng: np.random.Generator) -> None:
    set_covariances(target, state, work.covariance)
    backwards = uniform(rng, 0.0, 1.0) < 0.5
    for turn in range(len(plan.schedule)):
        move = plan.schedule[len(plan.schedule) - 1 - turn if backwards else turn]
        if uniform(rng, 0.0, 1.0) < move.chance:
            _move(target, plan, state, steps, work, move, rng)


@compiled
def _surrogate_error(target: Target, exact: Nodes, state: State, log_likelihoods: Floats) -> float:
    """Exact less surrogate log likelihood, over everybody. Fills in the exact ones."""
    error, values = 0.0, scratch(len(target.hierarchy.priors), log_likelihoods)
    for person, group in enumerate(target.hierarchy.group):
        person_values(state, group, person, values)
        log_likelihoods[person] = log_likelihood(target.surrogate.model, exact, person, values, values[:0], values[:0])
        error += log_likelihoods[person] - state.surrogate_values[person]
    return error


@compiled
def _advance(
    target: Target,
    exact: Nodes,
    plan: Plan,
    state: State,
    steps: Floats,
    work: Work,
    thin: int,
    draws: Draws,
    rng: np.random.Generator,
) -> None:
    people = len(target.hierarchy.group)
    current, proposed = scratch(people, steps), scratch(people, steps)
    for person in range(people):
        update_surrogate(target.hierarchy, target.surrogate, state, person, steps[:0])
    error = _surrogate_error(target, exact, state, current)
    for draw in range(len(draws.person)):
        for _ in range(thin):
            copy_state(work.before_sweep, state, 0, people)
            _sweep(target, plan, state, steps, work, rng)
            proposed_error = _surrogate_error(target, exact, state, proposed)
            if accepts(proposed_error - error, rng) if plan.exact else proposed_error > -math.inf:
                error = proposed_error
                copy(current, proposed)
            else:
                copy_state(state, work.before_sweep, 0, people)
        record_groups(state, draws.location[draw], draws.scale[draw])
        copy(draws.log_likelihood[draw], current)
        for person, group in enumerate(target.hierarchy.group):
            person_values(state, group, person, draws.person[draw, person])


@entry_point
def advance(
    target: Target,
    exact: Nodes,
    plan: Plan,
    state: State,
    steps: Floats,
    work: Work,
    thin: int,
    draws: Draws,
    rng: np.random.Generator,
) -> None:
    """Fill `draws`, with `thin` sweeps for each. An entry point counts references, so the work lies one call down."""
    _advance(target, exact, plan, state, steps, work, thin, draws, rng)
