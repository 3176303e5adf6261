"""A person's log likelihood and its gradient: the race, mixed with guesses and renormalised to the RT window."""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.numerics.accumulator import arrival, density, survivor
from lbaflow.numerics.arrays import Floats, Integers, Records, clear, scratch
from lbaflow.numerics.compiling import compiled, entry_point, inlined
from lbaflow.numerics.lanes import WIDTH, Lanes, any_lane, filled, lane, load, store, total, where
from lbaflow.numerics.special import exp, log

NONE = -1
# In place of a run's winner. NOBODY: the chance of no response yet at each RT. WINDOW: the normaliser of `weight`
# trials, whose window's ends are the first two nodes.
NOBODY, WINDOW = -1, -2

# One of the distinct values of A, B, v, t0 or the drift SD: a free parameter or a fixed number, then its shifts.
QUANTITY = np.dtype([("base", "i8"), ("fixed", "f8"), ("shifts_add", "?")], align=True)
# `count` equal accumulators, and the quantity that each of their settings takes.
RACER = np.dtype([(name, "i8") for name in ("A", "B", "drift", "t0", "sd", "count")])
# A stretch of nodes that share a person, a cell and a winning racer. `race_share` multiplies the race.
RUN = np.dtype([(name, "i8") for name in ("cell", "winner", "start", "stop")] + [("race_share", "f8")])

SLOPES = 5
BY_A, BY_B, BY_DRIFT, BY_T0, BY_SD = range(0, SLOPES * WIDTH, WIDTH)


class Race(NamedTuple):
    """How a person's free parameters set the accumulators."""

    quantities: Records
    shifts: Integers
    """(quantity, k): the parameters that shift it, then NONE."""
    racers: Records
    """(cell, racer)."""
    positive_drift: bool


class Nodes(NamedTuple):
    """Weighted RTs in runs, each padded to whole lanes. Their precision is the precision of the arithmetic."""

    first_run: Integers
    """(person + 1,)."""
    runs: Records
    rt: Floats
    weight: Floats
    guess: Floats
    """The density that guessing adds; for a window, the probability."""


class Evaluation(NamedTuple):
    total: Floats
    gradient: Floats
    """(k, parameter), or (k, 0) if it is not wanted."""
    terms: Floats
    """Each node's log density, one evaluation after another; or empty."""


@inlined
def _set_quantities(race: Race, values: Floats, quantities: Floats) -> None:
    for q in range(len(quantities)):
        quantity, shift = race.quantities[q], 0.0
        quantities[q] = quantity.fixed if quantity.base == NONE else values[quantity.base]
        for k in range(race.shifts.shape[1]):
            shift += 0.0 if race.shifts[q, k] == NONE else values[race.shifts[q, k]]
        if shift != 0:
            quantities[q] = quantities[q] + shift if quantity.shifts_add else quantities[q] * math.exp(shift)


@inlined
def _chain_rule(race: Race, values: Floats, quantities: Floats, sums: Floats, gradient: Floats) -> None:
    clear(gradient)
    for q in range(len(quantities)):
        quantity = race.quantities[q]
        if quantity.base == NONE:
            continue
        slope = total(load(sums, q * WIDTH))
        by_shift = slope if quantity.shifts_add else slope * quantities[q]
        gradient[quantity.base] += slope if quantity.shifts_add else by_shift / values[quantity.base]
        for k in range(race.shifts.shape[1]):
            if race.shifts[q, k] != NONE:
                gradient[race.shifts[q, k]] += by_shift


@inlined
def _race_density(race: Race, run: Records, quantities: Floats, rt: Lanes, slopes: Floats) -> tuple[Lanes, Lanes]:
    """The winner's density times the others' survivors, as (mantissa, log scale). Fills `slopes` unless it is empty."""
    mantissa, log_scale = filled(rt, run.race_share), filled(rt, 0.0)
    for k in range(race.racers.shape[1]):
        racer = race.racers[run.cell, k]
        per_sd = 1 / quantities[racer.sd]
        start_range, gap, drift = quantities[racer.A], quantities[racer.B], quantities[racer.drift]
        at = arrival(rt - quantities[racer.t0], start_range * per_sd, gap * per_sd, drift * per_sd)
        wins = 1 if k == run.winner else 0
        losers = racer.count - wins
        by_gap = by_width = by_drift = filled(rt, 0.0)
        if wins:
            won = density(at, race.positive_drift)
            mantissa, log_scale = mantissa * won.mantissa, log_scale + won.log_scale
            by_gap, by_width, by_drift = won.by_gap, won.by_width, won.by_drift
        if losers:
            lost = survivor(at, race.positive_drift)
            # One factor can be multiplied in; many could underflow, and a window needs the precise log.
            if losers == 1 and k < 2 and run.winner >= 0:
                mantissa, log_scale = mantissa * lost.mantissa, log_scale + lost.log_scale
            else:
                log_scale += losers * (log(lost.mantissa) + lost.log_scale)
            by_gap += losers * lost.by_gap
            by_width += losers * lost.by_width
            by_drift += losers * lost.by_drift
        if len(slopes):
            first, stretch = k * SLOPES * WIDTH, at.gap * by_gap + at.width * by_width
            store(slopes, first + BY_A, by_width * at.per_time * per_sd)
            store(slopes, first + BY_B, by_gap * at.per_time * per_sd)
            store(slopes, first + BY_DRIFT, by_drift * per_sd)
            store(slopes, first + BY_T0, (stretch + wins) * at.per_time)
            store(slopes, first + BY_SD, (stretch + at.drift * by_drift) * -per_sd)
    return mantissa, log_scale


@inlined
def _add_slope(sums: Floats, quantity: int, weight: Lanes, slope: Lanes) -> None:
    store(sums, quantity * WIDTH, load(sums, quantity * WIDTH) + weight * slope)


@inlined
def _add_slopes(race: Race, cell: int, weight: Lanes, slopes: Floats, sums: Floats) -> None:
    for k in range(race.racers.shape[1]):
        racer, first = race.racers[cell, k], k * SLOPES * WIDTH
        _add_slope(sums, racer.A, weight, load(slopes, first + BY_A))
        _add_slope(sums, racer.B, weight, load(slopes, first + BY_B))
        _add_slope(sums, racer.drift, weight, load(slopes, first + BY_DRIFT))
        _add_slope(sums, racer.t0, weight, load(slopes, first + BY_T0))
        _add_slope(sums, racer.sd, weight, load(slopes, first + BY_SD))


@inlined
def _mix(mantissa: Lanes, log_scale: Lanes, guess: Lanes) -> tuple[Lanes, Lanes]:
    """The log density of race and guesses together, and the race's part in it."""
    part = filled(mantissa, 1.0)
    if any_lane(guess > 0.0):
        raced = mantissa * exp(log_scale)
        mantissa, log_scale = where(guess > 0.0, raced + guess, mantissa), where(guess > 0.0, 0.0, log_scale)
        part = where(guess > 0.0, raced / mantissa, 1.0)
    return log(mantissa) + log_scale, part


@inlined
def _window_mass(log_silence: Lanes, race_share: float, guess: float) -> tuple[float, float, float]:
    """The log chance of a response in the window, and its slopes by the log chance of none before either end."""
    log_open = lane(log_silence, 0)
    inside = -math.expm1(lane(log_silence, 1) - log_open)
    if guess == 0:
        return log_open + math.log(race_share * inside), 1 / inside, 1 - 1 / inside
    still_open = race_share * math.exp(log_open)
    mass = still_open * inside + guess
    return math.log(mass), still_open / mass, still_open * (inside - 1) / mass


@compiled
def log_likelihood(race: Race, nodes: Nodes, person: int, values: Floats, gradient: Floats, terms: Floats) -> float:
    """Also fills `gradient`, and `terms` with each node's log density, unless they are empty."""
    quantities = scratch(len(race.quantities), values)
    slopes = scratch(race.racers.shape[1] * SLOPES * WIDTH if len(gradient) else 0, nodes.rt)
    sums = scratch(len(quantities) * WIDTH if len(gradient) else 0, nodes.rt)
    ends = scratch(WIDTH, nodes.rt)
    clear(sums)
    clear(ends)
    _set_quantities(race, values, quantities)
    result, trial_sum = 0.0, filled(nodes.rt, 0.0)
    origin = nodes.runs[nodes.first_run[person]].start
    for r in range(nodes.first_run[person], nodes.first_run[person + 1]):
        run = nodes.runs[r]
        for start in range(run.start, run.stop, WIDTH):
            mantissa, term = _race_density(race, run, quantities, load(nodes.rt, start), slopes)
            weight = load(nodes.weight, start)
            if run.winner == WINDOW:
                log_mass, by_low, by_high = _window_mass(term, run.race_share, nodes.guess[start])
                result -= nodes.weight[start] * log_mass if log_mass > -math.inf else math.inf
                ends[0], ends[1] = -nodes.weight[start] * by_low, -nodes.weight[start] * by_high
                term, weight = filled(term, log_mass), load(ends, 0)
            else:
                term, part = _mix(mantissa, term, load(nodes.guess, start))
                trial_sum += weight * term
                weight *= part
            if len(gradient):
                _add_slopes(race, run.cell, weight, slopes, sums)
            if len(terms):
                store(terms, start - origin, term)
    if len(gradient):
        _chain_rule(race, values, quantities, sums, gradient)
    result += total(trial_sum)
    return result if result < math.inf else -math.inf


@entry_point
def evaluate(race: Race, nodes: Nodes, people: Integers, values: Floats, out: Evaluation) -> None:
    """`log_likelihood` of people[k] at values[k], for each k."""
    start = 0
    for k in range(len(people)):
        first, last = nodes.first_run[people[k]], nodes.first_run[people[k] + 1] - 1
        stop = start + nodes.runs[last].stop - nodes.runs[first].start
        out.total[k] = log_likelihood(race, nodes, people[k], values[k], out.gradient[k], out.terms[start:stop])
        start = stop
