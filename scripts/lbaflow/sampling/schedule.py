"""Which moves a sweep makes, and how often."""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.design.design import Design
from lbaflow.mcmc.independence import ModeMixture
from lbaflow.mcmc.sweep import (
    CENTRED,
    CROSSOVER,
    FROM_POPULATION,
    JUMP,
    LOCATIONS,
    MARGINAL,
    MIXTURE,
    MOVE,
    NON_DECISION_JUMP,
    PERSON,
    RIDGE,
    Draws,
    Plan,
)
from lbaflow.observation.likelihood import Likelihood
from lbaflow.sampling.modes import population_of
from lbaflow.sampling.move_weights import MoveWeights, crowding
from lbaflow.sampling.non_decision_jumps import JumpPoints, jump_points
from lbaflow.sampling.ridges import ridges_of
from lbaflow.sampling.tuning import covariance, evenly
from lbaflow.simd.arrays import Floats, Records
from lbaflow.surrogate.laplace import Laplace

# These were chosen for the most effective draws a second, on designs of 5 to 200 people. None affects the posterior.
_CENTRED_ROUNDS, _MARGINAL_ROUNDS = 4, 13
_CROSSOVERS, _JUMPS, _REDRAWS, _MIXTURES, _NON_DECISION_JUMPS, _TRAJECTORIES = 0.35, 0.1, 0.1, 1, 20, 0.9
# An edge as sharp as a step has minor modes that burn-in is too short to find, so it gets more work unasked.
_STEP_LIKE, _STEP_WEIGHT, _STEP_JUMPS = 0.8, 8, 2.5
_DURATION_PER_REACH, _LONGEST_DURATION = 1.15, 20
# A scale that needs more moves than this has a poor Laplace approximation, whose far proposals fail.
# The rest are short walks.
_LONG_WALKS = 3
_RIDGE_STEPS = 3
_HISTORY_DRAWS = 100


class Move(NamedTuple):
    kind: int
    which: int
    length: float
    times: float


def plan_of(
    likelihood: Likelihood, laplace: Laplace, mixtures: ModeMixture, weights: MoveWeights, steps: Floats, draws: Draws
) -> Plan:
    """`steps` are the people's leapfrog steps."""
    design, people = likelihood.design, len(steps)
    jumps = jump_points(likelihood, laplace, np.median(draws.scale, axis=(0, 1)))
    moves = _jumps(design, jumps, mixtures, weights) + _trajectories(jumps, _reach(design, laplace, draws), weights)
    moves += _group_moves(people, weights) if design.is_hierarchical else []
    ridges, flat = ridges_of(design)
    moves += [Move(RIDGE, person, row, _RIDGE_STEPS) for person, row in flat]
    # Everybody's errors add up in the locations' move, so the more people there are, the less each may roam in it.
    step_scale = min(0.95, 2.4 / math.sqrt(people)) * steps / np.median(steps) / weights.person
    return Plan(_interleaved(moves), evenly(draws.person, _HISTORY_DRAWS), jumps.points, mixtures, step_scale, ridges)


def _jumps(design: Design, jumps: JumpPoints, mixtures: ModeMixture, weights: MoveWeights) -> list[Move]:
    chances = _NON_DECISION_JUMPS * jumps.sharpness * np.where(jumps.sharpness > _STEP_LIKE, _STEP_JUMPS, 1)
    moves = [Move(CROSSOVER, k, 0, _CROSSOVERS * own) for k, own in enumerate(weights.person)]
    moves += [Move(JUMP, k, 0, _JUMPS * own**2) for k, own in enumerate(weights.person)]
    moves += [Move(NON_DECISION_JUMP, k, 0, chances[k]) for k, share in enumerate(jumps.sharpness) if share > 0.01]
    if design.spec.contaminants:
        moves += [Move(FROM_POPULATION, k, 0, _REDRAWS * own**2) for k, own in enumerate(weights.person)]
    return moves + [Move(MIXTURE, row, 0, _MIXTURES + weights.person[k]) for row, k in enumerate(mixtures.person)]


def _trajectories(jumps: JumpPoints, reach: Floats, weights: MoveWeights) -> list[Move]:
    """A slow person gets both longer trajectories and more of them."""
    boost = np.sqrt(np.maximum(weights.person, _STEP_WEIGHT * (jumps.sharpness > _STEP_LIKE)))
    durations = np.minimum(_DURATION_PER_REACH * reach * boost, _LONGEST_DURATION)
    return [Move(PERSON, k, durations[k], _TRAJECTORIES * crowding(len(boost)) * own) for k, own in enumerate(boost)]


def _group_moves(people: int, weights: MoveWeights) -> list[Move]:
    moves = [Move(LOCATIONS, people, 1.8 + 3 / math.sqrt(people), weights.locations)]
    for j, times in enumerate(weights.parameter):
        moves.append(Move(CENTRED, j, _CENTRED_ROUNDS, weights.scale_care * crowding(people)))
        moves.append(Move(MARGINAL, j, _MARGINAL_ROUNDS * weights.scale_care, min(times, _LONG_WALKS)))
        moves += [Move(MARGINAL, j, 1, times - _LONG_WALKS)] if times > _LONG_WALKS else []
    return moves


def _reach(design: Design, laplace: Laplace, draws: Draws) -> Floats:
    """How many times further each person's draws spread than the metric expects, at most: a curved ridge is long."""
    variance = population_of(design, draws)[1]
    root = np.linalg.cholesky(laplace.curvature + np.eye(variance.shape[1]) / variance[:, None])
    spread = covariance(evenly(draws.person, 4 * _HISTORY_DRAWS))
    return np.sqrt(np.maximum(np.linalg.eigvalsh(root.mT @ spread @ root)[:, -1], 2))


def _interleaved(moves: list[Move]) -> Records:
    """A move's repeats are spread evenly over the sweep, so that others come between them."""
    turns = []
    for k, move in enumerate(moves):
        repeats = max(math.ceil(move.times - 0.2), 1)
        record = (move.kind, move.which, move.length, move.times / repeats)
        turns += [((turn + (k + 0.5) / len(moves)) / repeats, record) for turn in range(repeats)]
    return np.array([record for _, record in sorted(turns)], MOVE)
