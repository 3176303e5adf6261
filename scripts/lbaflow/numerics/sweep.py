"""One chain of the default sampler: steer by the summary, accept on the data.

A sweep runs the schedule of moves forwards or backwards, at random, which makes it reversible for the summary's
posterior. One Metropolis test on the exact likelihood then makes it so for the true posterior.
"""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.numerics.arrays import Floats, Records, copy, scratch
from lbaflow.numerics.chain import State, Target, copy_state, person_values, summarise
from lbaflow.numerics.compiling import entry_point, inlined
from lbaflow.numerics.crossover import history_move
from lbaflow.numerics.group_moves import Detached, group_move
from lbaflow.numerics.group_walk import Measurements
from lbaflow.numerics.hamiltonian import Flight, Metric, Motion, hamiltonian_move
from lbaflow.numerics.hierarchy import accepts, uniform
from lbaflow.numerics.picture import build_covariance
from lbaflow.numerics.race import Nodes, log_likelihood

CROSSOVER, PERSON, LOCATIONS, HELD, CARRIED = range(5)
MOVE = np.dtype([("kind", "i8"), ("parameter", "i8")])

WANTED_ACCEPTANCE = 0.8
MAX_LEAPS = 64
MAX_STEP = 1.2


class Plan(NamedTuple):
    schedule: Records
    history: Floats
    """(person, draw, parameter): burn-in draws, for crossover."""
    duration: Floats
    """(person + 1,): how long a trajectory lasts, for each person and then for the locations."""
    pace: float
    """How fast people move of their own accord while the locations move."""
    learning_rate: float
    """Of the step sizes. Zero after burn-in."""
    exact: bool
    """Whether sweeps face the exact test. True but for the start of burn-in."""


class Work(NamedTuple):
    before_sweep: State
    before_move: State
    covariance: Floats
    metric: Metric
    motion: Motion
    detached: Detached
    measured: Measurements
    acceptance: Floats
    """Summed over sweeps: for each move of the schedule, then for the exact test."""


class Draws(NamedTuple):
    location: Floats
    scale: Floats
    person: Floats
    log_likelihood: Floats


@inlined
def _fly(target: Target, plan: Plan, state: State, steps: Floats, work: Work, who: int, rng: np.random.Generator) -> float:
    """A Hamiltonian move of person `who`, or of the locations if that is one past the last person."""
    people = len(target.hierarchy.group)
    flight = Flight(0, people, plan.pace, True) if who == people else Flight(who, who + 1, 1.0, False)
    # An occasional small step gets out of corners that are stiffer than the metric knows.
    step = steps[who] * (uniform(rng, 0.8, 1.2) if uniform(rng, 0.0, 1.0) < 0.9 else uniform(rng, 0.1, 0.8))
    leaps = int(min(plan.duration[who] * uniform(rng, 0.6, 1.4) / steps[who] + 1, MAX_LEAPS))
    chance = hamiltonian_move(
        target, state, work.before_move, work.covariance, work.metric, work.motion, flight, step, leaps, rng
    )
    steps[who] = min(steps[who] * math.exp(plan.learning_rate * (chance - WANTED_ACCEPTANCE)), MAX_STEP)
    return chance


@inlined
def _move(target: Target, plan: Plan, state: State, steps: Floats, work: Work, k: int, rng: np.random.Generator) -> float:
    move, before, people = plan.schedule[k], work.before_move, len(target.hierarchy.group)
    if move.kind >= HELD:
        carried = move.kind == CARRIED
        return group_move(target, state, before, work.covariance, work.detached, work.measured, move.parameter, carried, rng)
    accepted, first = 0.0, people if move.kind == LOCATIONS else 0
    stop = people + 1 if move.kind == LOCATIONS else people
    for who in range(first, stop):
        if move.kind == CROSSOVER:
            accepted += history_move(target, state, before, work.covariance[who], plan.history[who], who, rng)
        else:
            accepted += _fly(target, plan, state, steps, work, who, rng)
    return accepted / (stop - first)


@inlined
def _summary_error(target: Target, exact: Nodes, state: State, values: Floats, log_likelihoods: Floats) -> float:
    """Exact less summarised log likelihood, over everybody. Fills in their values and exact log likelihoods."""
    error = 0.0
    for person in range(len(values)):
        person_values(state, target.hierarchy.group[person], person, values[person])
        nothing = exact.rt[:0]
        log_likelihoods[person] = log_likelihood(target.summary.race, exact, person, values[person], nothing, nothing)
        error += log_likelihoods[person] - state.summarised[person]
    return error


@entry_point
def advance(
    target: Target, exact: Nodes, plan: Plan, state: State, steps: Floats, work: Work, thin: int, draws: Draws, rng: np.random.Generator
) -> None:
    """Fill `draws`, with `thin` sweeps for each."""
    people, moves, error = len(target.hierarchy.group), len(plan.schedule), 0.0
    kept = scratch(people, steps)
    for person in range(people):
        summarise(target.hierarchy, target.summary, state, person, steps[:0])
    for sweep in range(-1 if len(draws.person) else 0, len(draws.person) * thin):
        draw = max(sweep, 0) // thin
        copy_state(work.before_sweep, state, 0, people)
        if sweep >= 0:
            for person in range(people):
                scale = state.scale[target.hierarchy.group[person]]
                build_covariance(work.covariance[person], target.picture.curvature[person], scale)
            backwards = uniform(rng, 0.0, 1.0) < 0.5
            for turn in range(moves):
                k = moves - 1 - turn if backwards else turn
                work.acceptance[k] += _move(target, plan, state, steps, work, k, rng)
        proposed_error = _summary_error(target, exact, state, draws.person[draw], draws.log_likelihood[draw])
        if sweep < 0 or (accepts(proposed_error - error, rng) if plan.exact else proposed_error > -math.inf):
            work.acceptance[moves] += sweep >= 0
            error = proposed_error
            copy(kept, draws.log_likelihood[draw])
        else:
            copy_state(state, work.before_sweep, 0, people)
            copy(draws.log_likelihood[draw], kept)
            for person in range(people):
                person_values(state, target.hierarchy.group[person], person, draws.person[draw, person])
        copy(draws.location[draw], state.location)
        copy(draws.scale[draw], state.scale)
