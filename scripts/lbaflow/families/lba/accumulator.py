"""One accumulator's density and survivor function, with their gradients.

At decision time t, with the drift SD as the unit, the accumulator arrives just then if its drift lies between
gap = B/t and gap + width = (A + B)/t. So both functions are means of the normal curve over an interval of that
width, from z = gap - v. Each is held as mantissa x exp(log_scale), so that no tail underflows, and is a sum of
positive terms, so that none cancels.

The work comes in stages, so that a caller can run each over many vectors: a CPU overlaps only short chains of steps.
"""

from typing import NamedTuple

from lbaflow.simd.compiling import compiled, inlined
from lbaflow.simd.lanes import Lanes, Mask, any_lane, filled, where
from lbaflow.simd.special import NORMAL_PEAK, exp, log_normal_cdf, log_normal_cdf_slope, normal_tail

# Differences across an interval this narrow lose digits; a power series takes over.
NARROW = 0.1
SERIES_TERMS = 10
NEGLIGIBLE = 1e-12
# The z of an accumulator that has not started: far enough out that it has surely not arrived.
NEVER = 100.0


class Arrival(NamedTuple):
    """An accumulator at given decision times."""

    z: Lanes
    width: Lanes
    gap: Lanes
    per_width: Lanes
    per_time: Lanes
    """Zero where it has not started."""


class Heights(NamedTuple):
    """Of the normal curve, as shares of its peak."""

    near: Lanes
    """At the end of the interval that is nearer to zero."""
    far_over_near: Lanes


class Tails(NamedTuple):
    """`normal_tail` at each end of the interval, away from zero."""

    start_tail: Lanes
    start_area: Lanes
    end_tail: Lanes
    end_area: Lanes


class Interval(NamedTuple):
    """Means over x in (0, 1) at the point z + width x, each divided by `scale`."""

    density: Lanes
    """Of the normal density."""
    moment: Lanes
    """Of x times the density."""
    tilt: Lanes
    """Of x times the density's slope."""
    cdf: Lanes
    """Of the normal CDF, less 1 where `above`."""
    end_density: Lanes
    """The density at x = 1."""
    above: Mask
    """Whether the whole interval lies above zero."""
    scale: Lanes
    log_scale: Lanes


class Scaled(NamedTuple):
    """mantissa x exp(log_scale), and the slopes of its log."""

    mantissa: Lanes
    log_scale: Lanes
    by_gap: Lanes
    by_width: Lanes
    by_drift: Lanes


@inlined
def arrival(time: Lanes, start_range: float, per_start_range: float, threshold_gap: float, drift: float) -> Arrival:
    """A, B and v are in units of the drift's SD."""
    started = time > 0.0
    time = where(started, time, 1.0)
    per_time = 1.0 / time
    gap = threshold_gap * per_time
    z = where(started, gap - drift, NEVER)
    return Arrival(z, start_range * per_time, gap, time * per_start_range, where(started, per_time, 0.0))


@inlined
def _log_near_height(at: Arrival) -> Lanes:
    nearer = where(at.z + 0.5 * at.width >= 0.0, at.z, at.z + at.width)
    return -0.5 * nearer * nearer


@inlined
def heights_of(at: Arrival) -> Heights:
    return Heights(exp(_log_near_height(at)), exp(-abs(at.width * (at.z + 0.5 * at.width))))


@inlined
def tails_of(at: Arrival) -> Tails:
    start, end = normal_tail(abs(at.z)), normal_tail(abs(at.z + at.width))
    return Tails(start[0], start[1], end[0], end[1])


@inlined
def _series(z: Lanes, width: Lanes, reach: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """`density`, `moment` and `tilt` of a narrow interval over the density at z, by Hermite's recurrence."""
    density, moment, tilt = filled(z, 1.0), filled(z, 0.5), filled(z, 0.0)
    previous, slope, bound = density, -z, reach
    for order in range(1, SERIES_TERMS):
        term = slope * width
        density += term * (1 / (order + 1))
        moment += term * (1 / (order + 2))
        tilt += slope * (order / (order + 1))
        if not any_lane(bound > NEGLIGIBLE):
            break
        previous, slope, bound = term, (z * term + width * previous) * (-1 / (order + 1)), bound * reach
    return density, moment, tilt


@inlined
def interval_of(at: Arrival, heights: Heights, tails: Tails) -> Interval:
    z, width, per_width, end = at.z, at.width, at.per_width, at.z + at.width
    above, across, starts_near = z >= 0.0, (z < 0.0) & (end >= 0.0), z + 0.5 * width >= 0.0
    near = where(across, heights.near, 1.0) * NORMAL_PEAK
    far = near * heights.far_over_near
    start_density, end_density = where(starts_near, near, far), where(starts_near, far, near)
    start_tail = start_density * where(above, tails.start_tail, -tails.start_tail)
    end_tail = end_density * where(end >= 0.0, tails.end_tail, -tails.end_tail)
    area = start_density * tails.start_area - end_density * tails.end_area

    density = (start_tail + where(across, filled(z, 1.0), 0.0) - end_tail) * per_width
    moment = ((area - where(across, z, 0.0)) * per_width - end_tail) * per_width
    tilt = (end_density - density) * per_width
    cdf = (where(across, end, 0.0) - area) * per_width
    reach = width * (1.0 + abs(z))
    narrow = reach < NARROW
    if any_lane(narrow):
        series = _series(z, width, where(narrow, reach, 0.0))
        density = where(narrow, start_density * series[0], density)
        moment = where(narrow, start_density * series[1], moment)
        tilt = where(narrow, start_density * series[2], tilt)
        cdf = where(narrow, width * (density - moment) - start_tail, cdf)
    scale, log_scale = where(across, 1.0, heights.near), where(across, 0.0, _log_near_height(at))
    return Interval(density, moment, tilt, cdf, end_density, above, scale, log_scale)


@inlined
def density(at: Arrival, interval: Interval) -> Scaled:
    flux = at.gap * interval.density + at.width * interval.moment
    per_flux = 1.0 / flux
    by_gap = (interval.end_density - at.gap * (at.z * interval.density + at.width * interval.moment)) * per_flux
    by_width = (interval.end_density - interval.moment + at.gap * interval.tilt) * per_flux
    return Scaled(flux * at.per_time, interval.log_scale, by_gap, by_width, interval.density * per_flux - by_gap)


@inlined
def _near_one(change: Lanes) -> tuple[Lanes, Lanes]:
    """1 + change as a mantissa and a log scale. The scale keeps what rounding drops, which a window's mass needs."""
    mantissa = 1.0 + change
    return mantissa, change - (mantissa - 1.0)


@inlined
def survivor(interval: Interval) -> Scaled:
    mantissa, log_scale = _near_one(interval.scale * interval.cdf)
    mantissa = where(interval.above, mantissa, interval.cdf)
    rate = where(interval.above, interval.scale, 1.0) / mantissa
    by_gap = interval.density * rate
    log_scale = where(interval.above, log_scale, interval.log_scale)
    return Scaled(mantissa, log_scale, by_gap, interval.moment * rate, -by_gap)


@compiled
def positive_density(plain: Scaled, drift: float) -> Scaled:
    """Where drifts are truncated at zero."""
    log_mass = log_normal_cdf(drift)
    by_drift = plain.by_drift - log_normal_cdf_slope(drift, log_mass)
    return Scaled(plain.mantissa, plain.log_scale - log_mass, plain.by_gap, plain.by_width, by_drift)


@compiled
def positive_survivor(at: Arrival, interval: Interval, drift: float) -> Scaled:
    """The chance of a positive drift too slow to arrive from any start, plus that of one too slow from its own."""
    log_mass, started = log_normal_cdf(drift), at.per_time > 0.0
    slower = Arrival(filled(at.z, -drift), at.gap, at.gap, 1.0 / at.gap, at.per_time)
    slow = interval_of(slower, heights_of(slower), tails_of(slower))
    common = where(slow.log_scale > interval.log_scale, slow.log_scale, interval.log_scale)
    mantissa = at.gap * slow.density * exp(slow.log_scale - common)
    mantissa += at.width * (interval.density - interval.moment) * exp(interval.log_scale - common)

    change = where(started, interval.cdf * exp(interval.log_scale - log_mass), 0.0)
    early = interval.above & (change > -0.5)
    early_mantissa, early_log_scale = _near_one(change)
    mantissa, log_scale = where(early, early_mantissa, mantissa), where(early, early_log_scale, common - log_mass)

    rate = where(started, exp(interval.log_scale - log_mass - log_scale) / mantissa, 0.0)
    by_gap = interval.density * rate
    mass_slope = exp(-0.5 * drift * drift - log_mass - log_scale) * NORMAL_PEAK / mantissa
    by_drift = mass_slope - by_gap - log_normal_cdf_slope(drift, log_mass)
    return Scaled(mantissa, log_scale, by_gap, interval.moment * rate, by_drift)
