"""A person's log likelihood and its gradient: the race, mixed with guesses and renormalised to the RT window."""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.numerics.accumulator import Arrival, Heights, Tails
from lbaflow.numerics.arrays import Floats, Integers, Records, clear, scratch
from lbaflow.numerics.compiling import compiled, entry_point, inlined
from lbaflow.numerics.lanes import WIDTH, Lanes, any_lane, filled, lane, load, positions, put, store, take, total, where
from lbaflow.numerics.race import (
    SETTINGS,
    Block,
    Race,
    Slopes,
    add_slopes,
    race_density,
    set_arrivals,
    set_gradient,
    set_normal_curves,
    set_quantities,
    set_racers,
)
from lbaflow.numerics.special import exp, log

# A stretch of nodes that share a person, a cell and a winning racer. `race_share` multiplies the race.
RUN = np.dtype([("cell", "i8"), ("winner", "i8"), ("race_share", "f8")])
# In place of a run's winner. NOBODY: the chance of no response yet at each RT. WINDOW: the normaliser of `weight`
# trials, whose window's ends are the first two nodes.
NOBODY, WINDOW = -1, -2

# Vectors that go through each stage together.
BLOCK = 12


class Nodes(NamedTuple):
    """Weighted RTs in runs, each padded to whole vectors. Their precision is the precision of the arithmetic."""

    first_vector: Integers
    """(person + 1,)."""
    runs: Records
    """(vector,): the run that each belongs to."""
    rt: Floats
    weight: Floats
    guess: Floats
    """The density that guessing adds; for a window, the probability."""


class Term(NamedTuple):
    """A density, as mantissa x exp(log_scale)."""

    mantissa: Lanes
    log_scale: Lanes
    raced: Lanes
    """The race's part in it."""


class Evaluation(NamedTuple):
    total: Floats
    gradient: Floats
    """(k, parameter), or (k, 0) if it is not wanted."""
    terms: Floats
    """Each node's log density, one evaluation after another; or empty."""


_ARRIVALS, _HEIGHTS, _TAILS, _SLOPES, _TERMS = (
    BLOCK * WIDTH * len(record._fields) for record in (Arrival, Heights, Tails, Slopes, Term)
)


@inlined
def _with_guesses(term: Term, guess: Lanes) -> Term:
    mixed = guess > 0.0
    if not any_lane(mixed):
        return term
    raced = term.mantissa * exp(term.log_scale)
    mantissa = where(mixed, raced + guess, term.mantissa)
    return Term(mantissa, where(mixed, 0.0, term.log_scale), where(mixed, raced / mantissa, 1.0))


@inlined
def _set_terms(race: Race, nodes: Nodes, settings: Floats, first: int, count: int, block: Block, terms: Floats) -> None:
    """Take `count` vectors from `first` through every stage, up to their densities."""
    runs, one = nodes.runs[first : first + count], filled(terms, 1.0)
    for place in range(count):
        set_arrivals(race, settings, runs[place].cell, load(nodes.rt, (first + place) * WIDTH), place, block)
    set_normal_curves(block, count * race.racers.shape[1])
    for place in range(count):
        run = runs[place]
        # Two calls, so that the one without slopes is compiled free of their cost.
        if len(block.slopes):
            mantissa, log_scale = race_density(race, settings, run.cell, run.winner, place, block, True)
        else:
            mantissa, log_scale = race_density(race, settings, run.cell, run.winner, place, block, False)
        put(terms, place, Term(mantissa * run.race_share, log_scale, one))
    for place in range(count):
        if runs[place].winner != WINDOW:
            put(terms, place, _with_guesses(take(terms, place, Term), load(nodes.guess, (first + place) * WIDTH)))


@inlined
def _window_mass(log_silence: Lanes, race_share: float, guess: float) -> tuple[float, Lanes]:
    """The log chance of a response in the window, and its slopes by the log chance of none before each end."""
    log_open = lane(log_silence, 0)
    inside = -math.expm1(lane(log_silence, 1) - log_open)
    if guess == 0:
        log_mass, slope = log_open + math.log(race_share * inside), 1 / inside
    else:
        still_open = race_share * math.exp(log_open)
        log_mass, slope = math.log(still_open * inside + guess), still_open / (still_open * inside + guess)
    position = positions(log_silence)
    return log_mass, slope * where(position < 1.0, 1.0, where(position < 2.0, filled(position, inside - 1), 0.0))


@compiled
def log_likelihood(race: Race, nodes: Nodes, person: int, values: Floats, gradient: Floats, by_node: Floats) -> float:
    """Also fills `gradient`, and `by_node` with each node's log density, unless they are empty."""
    like, racers, with_slopes = nodes.rt, race.racers.shape[1], len(gradient) > 0
    quantities, settings = scratch(len(race.quantities), values), scratch(race.racers.size * SETTINGS, like)
    arrivals, heights = scratch(_ARRIVALS * racers, like), scratch(_HEIGHTS * racers, like)
    block = Block(arrivals, heights, scratch(_TAILS * racers, like), scratch(_SLOPES * racers * with_slopes, like))
    terms, sums = scratch(_TERMS, like), scratch(len(quantities) * WIDTH * with_slopes, like)
    clear(sums)
    set_quantities(race, values, quantities)
    set_racers(race, quantities, settings)

    normaliser, trial_sum, origin = 0.0, filled(like, 0.0), nodes.first_vector[person]
    for first in range(origin, nodes.first_vector[person + 1], BLOCK):
        count = min(BLOCK, nodes.first_vector[person + 1] - first)
        _set_terms(race, nodes, settings, first, count, block, terms)
        for place in range(count):
            run, start, term = nodes.runs[first + place], (first + place) * WIDTH, take(terms, place, Term)
            if run.winner == WINDOW:
                log_mass, slopes = _window_mass(term.log_scale, run.race_share, nodes.guess[start])
                normaliser += nodes.weight[start] * log_mass
                log_density, weight = filled(like, log_mass), -nodes.weight[start] * slopes
            else:
                log_density, weight = log(term.mantissa) + term.log_scale, load(nodes.weight, start)
                trial_sum += weight * log_density
            if with_slopes:
                add_slopes(race, run.cell, weight * term.raced, place, block, sums)
            if len(by_node):
                store(by_node, start - origin * WIDTH, log_density)
    if with_slopes:
        set_gradient(race, values, quantities, sums, gradient)
    result = total(trial_sum) - normaliser
    return result if result < math.inf else -math.inf


@entry_point
def evaluate(race: Race, nodes: Nodes, people: Integers, values: Floats, out: Evaluation) -> None:
    """`log_likelihood` of people[k] at values[k], for each k."""
    start = 0
    for k in range(len(people)):
        stop = start + WIDTH * (nodes.first_vector[people[k] + 1] - nodes.first_vector[people[k]])
        out.total[k] = log_likelihood(race, nodes, people[k], values[k], out.gradient[k], out.terms[start:stop])
        start = stop
