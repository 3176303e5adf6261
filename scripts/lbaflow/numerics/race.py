"""The race between a trial's accumulators, for a block of vectors of RTs."""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.numerics import accumulator
from lbaflow.numerics.accumulator import Arrival, Heights, Tails
from lbaflow.numerics.arrays import Floats, Integers, Records, clear
from lbaflow.numerics.compiling import inlined
from lbaflow.numerics.lanes import WIDTH, Lanes, filled, load, put, store, take, total
from lbaflow.numerics.special import log

NONE = -1

# One of the distinct values of A, B, v, t0 or the drift SD: a free parameter or a fixed number, then its shifts.
QUANTITY = np.dtype([("base", "i8"), ("fixed", "f8"), ("shifts_add", "?")], align=True)
# `count` equal accumulators, and the quantity that each of their settings takes.
RACER = np.dtype([(name, "i8") for name in ("A", "B", "drift", "t0", "sd", "count")])

# A racer's settings, in units of its drift SD, lie side by side in a flat array.
SETTINGS = 6
START_RANGE, PER_START_RANGE, GAP, DRIFT, T0, PER_SD = range(SETTINGS)


class Race(NamedTuple):
    """How a person's free parameters set the accumulators."""

    quantities: Records
    shifts: Integers
    """(quantity, k): the parameters that shift it, then NONE."""
    racers: Records
    """(cell, racer)."""
    positive_drift: bool


class Slopes(NamedTuple):
    """Of the log density, by one racer's settings."""

    A: Lanes
    B: Lanes
    drift: Lanes
    t0: Lanes
    sd: Lanes


class Block(NamedTuple):
    """Room for each stage's records: one for each vector of the block and each racer."""

    arrivals: Floats
    heights: Floats
    tails: Floats
    slopes: Floats


@inlined
def set_quantities(race: Race, values: Floats, quantities: Floats) -> None:
    for q in range(len(quantities)):
        quantity, shift = race.quantities[q], 0.0
        quantities[q] = quantity.fixed if quantity.base == NONE else values[quantity.base]
        for k in range(race.shifts.shape[1]):
            shift += 0.0 if race.shifts[q, k] == NONE else values[race.shifts[q, k]]
        if shift != 0:
            quantities[q] = quantities[q] + shift if quantity.shifts_add else quantities[q] * math.exp(shift)


@inlined
def set_racers(race: Race, quantities: Floats, settings: Floats) -> None:
    for cell in range(race.racers.shape[0]):
        for k in range(race.racers.shape[1]):
            racer, own = race.racers[cell, k], _first_setting(race, cell, k)
            per_sd, start_range = 1 / quantities[racer.sd], quantities[racer.A]
            settings[own + START_RANGE] = start_range * per_sd
            settings[own + PER_START_RANGE] = quantities[racer.sd] / start_range
            settings[own + GAP] = quantities[racer.B] * per_sd
            settings[own + DRIFT] = quantities[racer.drift] * per_sd
            settings[own + T0], settings[own + PER_SD] = quantities[racer.t0], per_sd


@inlined
def _first_setting(race: Race, cell: int, k: int) -> int:
    # Unsigned, which spares each use a test for counting from the end.
    return np.uint32((cell * race.racers.shape[1] + k) * SETTINGS)  # type: ignore[return-value]


@inlined
def set_arrivals(race: Race, settings: Floats, cell: int, rt: Lanes, place: int, block: Block) -> None:
    """For the vector at this place in the block."""
    for k in range(race.racers.shape[1]):
        own = _first_setting(race, cell, k)
        time, gap, drift = rt - settings[own + T0], settings[own + GAP], settings[own + DRIFT]
        at = accumulator.arrival(time, settings[own + START_RANGE], settings[own + PER_START_RANGE], gap, drift)
        put(block.arrivals, place * race.racers.shape[1] + k, at)


@inlined
def set_normal_curves(block: Block, records: int) -> None:
    for record in range(records):
        put(block.heights, record, accumulator.heights_of(take(block.arrivals, record, Arrival)))
    for record in range(records):
        put(block.tails, record, accumulator.tails_of(take(block.arrivals, record, Arrival)))


@inlined
def race_density(
    race: Race, settings: Floats, cell: int, winner: int, place: int, block: Block, with_slopes: bool
) -> tuple[Lanes, Lanes]:
    """The winner's density, if there is one, times the others' survivors: as a mantissa and a log scale."""
    mantissa, log_scale, zero = filled(settings, 1.0), filled(settings, 0.0), filled(settings, 0.0)
    for k in range(race.racers.shape[1]):
        record, own = place * race.racers.shape[1] + k, _first_setting(race, cell, k)
        at, drift, losers = take(block.arrivals, record, Arrival), settings[own + DRIFT], race.racers[cell, k].count
        interval = accumulator.interval_of(at, take(block.heights, record, Heights), take(block.tails, record, Tails))
        by_gap = by_width = by_drift = by_time = zero
        if k == winner:
            won = accumulator.density(at, interval)
            won = accumulator.positive_density(won, drift) if race.positive_drift else won
            mantissa, log_scale, losers = mantissa * won.mantissa, log_scale + won.log_scale, losers - 1
            by_gap, by_width, by_drift, by_time = won.by_gap, won.by_width, won.by_drift, at.per_time
        if losers:
            lost = accumulator.survivor(interval)
            lost = accumulator.positive_survivor(at, interval, drift) if race.positive_drift else lost
            # One factor can be multiplied in; many could underflow, and with no winner the log must be precise.
            if losers == 1 and k < 2 and winner >= 0:
                mantissa, log_scale = mantissa * lost.mantissa, log_scale + lost.log_scale
            else:
                log_scale += losers * (log(lost.mantissa) + lost.log_scale)
            by_gap, by_width = by_gap + losers * lost.by_gap, by_width + losers * lost.by_width
            by_drift += losers * lost.by_drift
        if with_slopes:
            per_sd, stretch = settings[own + PER_SD], at.gap * by_gap + at.width * by_width
            rate, by_t0, by_sd = at.per_time * per_sd, stretch * at.per_time + by_time, stretch + drift * by_drift
            put(block.slopes, record, Slopes(by_width * rate, by_gap * rate, by_drift * per_sd, by_t0, by_sd * -per_sd))
    return mantissa, log_scale


@inlined
def _add_slope(sums: Floats, quantity: int, weight: Lanes, slope: Lanes) -> None:
    store(sums, quantity * WIDTH, load(sums, quantity * WIDTH) + weight * slope)


@inlined
def add_slopes(race: Race, cell: int, weight: Lanes, place: int, block: Block, sums: Floats) -> None:
    """Add a vector's weighted slopes to `sums`, which has a vector for each quantity."""
    for k in range(race.racers.shape[1]):
        racer, slopes = race.racers[cell, k], take(block.slopes, place * race.racers.shape[1] + k, Slopes)
        _add_slope(sums, racer.A, weight, slopes.A)
        _add_slope(sums, racer.B, weight, slopes.B)
        _add_slope(sums, racer.drift, weight, slopes.drift)
        _add_slope(sums, racer.t0, weight, slopes.t0)
        _add_slope(sums, racer.sd, weight, slopes.sd)


@inlined
def set_gradient(race: Race, values: Floats, quantities: Floats, sums: Floats, gradient: Floats) -> None:
    """From slopes by quantity to slopes by free parameter."""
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
