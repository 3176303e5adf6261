"""The race between a trial's accumulators, for a block of vectors of RTs."""

from typing import NamedTuple

import numpy as np

from lbaflow.families.interface import BLOCK, Density
from lbaflow.families.lba import accumulator
from lbaflow.families.lba.accumulator import Arrival, Heights, Scaled, Tails
from lbaflow.simd.arrays import Floats, Records, add_to
from lbaflow.simd.compiling import inlined, macro
from lbaflow.simd.lanes import WIDTH, Lanes, Mask, any_lane, filled, load, put, take, where
from lbaflow.simd.special import log

# `count` equal accumulators, and the quantity that each of their settings takes.
RACER = np.dtype([(name, "i8") for name in ("A", "B", "drift", "t0", "sd", "count")])

# A racer's settings, in units of its drift SD, lie side by side in a flat array.
SETTINGS = 6
START_RANGE, PER_START_RANGE, GAP, DRIFT, T0, PER_SD = range(SETTINGS)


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


_ARRIVALS, _HEIGHTS, _TAILS, _SLOPES = (BLOCK * WIDTH * len(own._fields) for own in (Arrival, Heights, Tails, Slopes))


class Race(NamedTuple):
    """A `families.interface.Kernel`."""

    racers: Records
    """(cell, racer)."""
    positive_drift: bool

    def room(self, with_slopes: bool) -> int:
        return _settings_room(self) + (_ARRIVALS + _HEIGHTS + _TAILS + _SLOPES * with_slopes) * self.racers.shape[1]

    def prepare(self, quantities: Floats, room: Floats) -> None:
        set_racers(self, quantities, room)

    def densities(
        self, vectors: Records, rt: Floats, outcome: Floats, room: Floats, with_slopes: bool, out: Floats
    ) -> None:
        settings, block = _block_in(self, room)
        for place in range(len(vectors)):
            set_arrivals(self, settings, vectors[place].cell, load(rt, place * WIDTH), place, block)
        set_normal_curves(block, len(vectors) * self.racers.shape[1])
        for place in range(len(vectors)):
            cell, winner = vectors[place].cell, load(outcome, place * WIDTH)
            # Two calls, so that the one without slopes is compiled free of their cost.
            if with_slopes:
                put(out, place, race_density(self, settings, cell, winner, place, block, True))
            else:
                put(out, place, race_density(self, settings, cell, winner, place, block, False))

    def add_slopes(self, cell: int, weight: Lanes, place: int, room: Floats, sums: Floats) -> None:
        _, block = _block_in(self, room)
        for k in range(self.racers.shape[1]):
            racer, slopes = self.racers[cell, k], take(block.slopes, place * self.racers.shape[1] + k, Slopes)
            add_to(sums, racer.A, weight * slopes.A)
            add_to(sums, racer.B, weight * slopes.B)
            add_to(sums, racer.drift, weight * slopes.drift)
            add_to(sums, racer.t0, weight * slopes.t0)
            add_to(sums, racer.sd, weight * slopes.sd)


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
    race: Race, settings: Floats, cell: int, winner: Lanes, place: int, block: Block, with_slopes: bool
) -> Density:
    """In each lane, the winner's density, if there is one, times the others' survivors."""
    mantissa, log_scale, zero = filled(settings, 1.0), filled(settings, 0.0), filled(settings, 0.0)
    # More factors than two could underflow. With no winner the log must be precise, so even one product is too many.
    factors = 1 if any_lane(winner < 0.0) else 2
    for k in range(race.racers.shape[1]):
        record, own = place * race.racers.shape[1] + k, _first_setting(race, cell, k)
        at, drift, count = take(block.arrivals, record, Arrival), settings[own + DRIFT], race.racers[cell, k].count
        interval = accumulator.interval_of(at, take(block.heights, record, Heights), take(block.tails, record, Tails))
        wins = abs(winner - k) < 0.5
        losers, part = count - where(wins, filled(zero, 1.0), 0.0), Scaled(filled(zero, 1.0), zero, zero, zero, zero)
        if any_lane(losers > 0.0):
            lost = accumulator.survivor(interval)
            lost = accumulator.positive_survivor(at, interval, drift) if race.positive_drift else lost
            part = lost if count == 1 and k < factors else _power(lost, losers)
        if any_lane(wins):
            won = accumulator.density(at, interval)
            won = accumulator.positive_density(won, drift) if race.positive_drift else won
            part = _choose(wins, won if count == 1 else _with_factor(won, part), part)
        mantissa, log_scale = mantissa * part.mantissa, log_scale + part.log_scale
        if with_slopes:
            by_time = where(wins, at.per_time, 0.0)
            put(block.slopes, record, _slopes_of(part, at, by_time, drift, settings[own + PER_SD]))
    return Density(mantissa, log_scale)


@inlined
def _power(base: Scaled, exponent: Lanes) -> Scaled:
    """All of it goes into the log scale."""
    log_scale = exponent * (log(base.mantissa) + base.log_scale)
    one = filled(exponent, 1.0)
    return Scaled(one, log_scale, exponent * base.by_gap, exponent * base.by_width, exponent * base.by_drift)


@inlined
def _with_factor(first: Scaled, power: Scaled) -> Scaled:
    """The product, where `power` has a mantissa of 1."""
    by_gap, by_width = first.by_gap + power.by_gap, first.by_width + power.by_width
    return Scaled(first.mantissa, first.log_scale + power.log_scale, by_gap, by_width, first.by_drift + power.by_drift)


@inlined
def _choose(mask: Mask, yes: Scaled, no: Scaled) -> Scaled:
    return Scaled(
        where(mask, yes.mantissa, no.mantissa),
        where(mask, yes.log_scale, no.log_scale),
        where(mask, yes.by_gap, no.by_gap),
        where(mask, yes.by_width, no.by_width),
        where(mask, yes.by_drift, no.by_drift),
    )


@inlined
def _slopes_of(part: Scaled, at: Arrival, by_time: Lanes, drift: float, per_sd: float) -> Slopes:
    """`by_time` is the slope by t0 that does not come through the gap and the width."""
    rate, stretch = at.per_time * per_sd, at.gap * part.by_gap + at.width * part.by_width
    by_t0, by_sd = stretch * at.per_time + by_time, (stretch + drift * part.by_drift) * -per_sd
    return Slopes(part.by_width * rate, part.by_gap * rate, part.by_drift * per_sd, by_t0, by_sd)


@macro
def _block_in(race: Race, room: Floats) -> tuple[Floats, Block]:
    """The racers' settings, and the stages' records."""
    racers, settings = race.racers.shape[1], _settings_room(race)
    heights = settings + _ARRIVALS * racers
    tails = heights + _HEIGHTS * racers
    slopes = tails + _TAILS * racers
    return room[:settings], Block(room[settings:heights], room[heights:tails], room[tails:slopes], room[slopes:])


@inlined
def _settings_room(race: Race) -> int:
    """Rounded up, so that the records after them stay aligned."""
    return (race.racers.size * SETTINGS + 2 * WIDTH - 1) // (2 * WIDTH) * 2 * WIDTH
