"""One accumulator's density and survivor function, with their gradients.

At decision time t, with the drift SD as the unit, the accumulator arrives just then if its drift lies between
gap = B/t and gap + width = (A + B)/t. So both functions are means of the normal curve over an interval of that
width, from z = gap - v. Each is held as mantissa x exp(log_scale), so that no tail underflows, and is a sum of
positive terms, so that none cancels.
"""

import math
from typing import NamedTuple

from lbaflow.numerics.compiling import inlined
from lbaflow.numerics.lanes import Lanes, Mask, any_lane, filled, where
from lbaflow.numerics.special import NORMAL_PEAK, exp, log_normal_cdf, log_normal_cdf_slope, normal_tail

# Differences across an interval this narrow lose digits; a power series takes over.
NARROW = 0.1
SERIES_TERMS = 10
# The z of an accumulator that has not started: far enough out that it has surely not arrived.
NEVER = 100.0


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
def _series(z: Lanes, width: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """`density`, `moment` and `tilt` of a narrow interval over the density at z, by Hermite's recurrence."""
    density, moment, tilt = filled(z, 1.0), filled(z, 0.5), filled(z, 0.0)
    previous, slope = density, -z
    for order in range(1, SERIES_TERMS):
        term = slope * width
        density += term * (1 / (order + 1))
        moment += term * (1 / (order + 2))
        tilt += slope * (order / (order + 1))
        previous, slope = term, (z * term + width * previous) * (-1 / (order + 1))
    return density, moment, tilt


@inlined
def normal_interval(z: Lanes, width: Lanes, per_width: Lanes) -> Interval:
    end = z + width
    above, across = z >= 0.0, (z < 0.0) & (end >= 0.0)
    middle = z + 0.5 * width
    nearest = where(middle >= 0.0, z, end)
    log_nearest = -0.5 * nearest * nearest
    nearest_height = exp(log_nearest)
    near = where(across, nearest_height, 1.0) * NORMAL_PEAK
    far = near * exp(-abs(width * middle))
    start_density, end_density = where(middle >= 0.0, near, far), where(middle >= 0.0, far, near)

    start_tail, start_area = normal_tail(abs(z))
    end_tail, end_area = normal_tail(abs(end))
    start_tail = start_density * where(above, start_tail, -start_tail)
    end_tail = end_density * where(end >= 0.0, end_tail, -end_tail)
    area = start_density * start_area - end_density * end_area

    density = (where(across, start_tail + 1.0, start_tail) - end_tail) * per_width
    moment = (where(across, area - z, area) * per_width - end_tail) * per_width
    tilt = (end_density - density) * per_width
    cdf = (where(across, end, 0.0) - area) * per_width
    narrow = width * (1.0 + abs(z)) < NARROW
    if any_lane(narrow):
        series = _series(z, width)
        density = where(narrow, start_density * series[0], density)
        moment = where(narrow, start_density * series[1], moment)
        tilt = where(narrow, start_density * series[2], tilt)
        cdf = where(narrow, width * (density - moment) - start_tail, cdf)
    scale, log_scale = where(across, 1.0, nearest_height), where(across, 0.0, log_nearest)
    return Interval(density, moment, tilt, cdf, end_density, above, scale, log_scale)


class Arrival(NamedTuple):
    """An accumulator at given decision times."""

    gap: Lanes
    width: Lanes
    drift: float
    z: Lanes
    per_time: Lanes
    started: Mask
    interval: Interval


@inlined
def arrival(time: Lanes, start_range: float, threshold_gap: float, drift: float) -> Arrival:
    """A, B and v are in units of the drift's SD."""
    started = time > 0.0
    time = where(started, time, 1.0)
    per_time = 1.0 / time
    gap, width = threshold_gap * per_time, start_range * per_time
    z = where(started, gap - drift, NEVER)
    return Arrival(gap, width, drift, z, per_time, started, normal_interval(z, width, time * (1 / start_range)))


@inlined
def density(at: Arrival, positive_drift: bool) -> Scaled:
    interval = at.interval
    flux = at.gap * interval.density + at.width * interval.moment
    per_flux = 1.0 / flux
    by_gap = (interval.end_density - at.gap * (at.z * interval.density + at.width * interval.moment)) * per_flux
    by_width = (interval.end_density - interval.moment + at.gap * interval.tilt) * per_flux
    by_drift = interval.density * per_flux - by_gap
    log_scale = where(at.started, interval.log_scale, -math.inf)
    if positive_drift:
        log_mass = log_normal_cdf(at.drift)
        log_scale -= log_mass
        by_drift -= log_normal_cdf_slope(at.drift, log_mass)
    return Scaled(flux * at.per_time, log_scale, by_gap, by_width, by_drift)


@inlined
def _near_one(change: Lanes) -> tuple[Lanes, Lanes]:
    """1 + change as a mantissa and a log scale. The scale keeps what rounding drops, which a window's mass needs."""
    mantissa = 1.0 + change
    return mantissa, change - (mantissa - 1.0)


@inlined
def survivor(at: Arrival, positive_drift: bool) -> Scaled:
    if positive_drift:
        return _positive_survivor(at)
    interval = at.interval
    mantissa, log_scale = _near_one(interval.scale * interval.cdf)
    mantissa = where(interval.above, mantissa, interval.cdf)
    rate = where(interval.above, interval.scale, 1.0) / mantissa
    by_gap = interval.density * rate
    log_scale = where(interval.above, log_scale, interval.log_scale)
    return Scaled(mantissa, log_scale, by_gap, interval.moment * rate, -by_gap)


@inlined
def _positive_survivor(at: Arrival) -> Scaled:
    """The chance of a positive drift too slow to arrive from any start, plus that of one too slow from its own."""
    interval, log_mass = at.interval, log_normal_cdf(at.drift)
    slow = normal_interval(filled(at.z, -at.drift), at.gap, 1.0 / at.gap)
    common = where(slow.log_scale > interval.log_scale, slow.log_scale, interval.log_scale)
    mantissa = at.gap * slow.density * exp(slow.log_scale - common)
    mantissa += at.width * (interval.density - interval.moment) * exp(interval.log_scale - common)

    change = where(at.started, interval.cdf * exp(interval.log_scale - log_mass), 0.0)
    early = interval.above & (change > -0.5)
    early_mantissa, early_log_scale = _near_one(change)
    mantissa, log_scale = where(early, early_mantissa, mantissa), where(early, early_log_scale, common - log_mass)

    rate = where(at.started, exp(interval.log_scale - log_mass - log_scale) / mantissa, 0.0)
    by_gap = interval.density * rate
    mass_slope = exp(-0.5 * at.drift * at.drift - log_mass - log_scale) * NORMAL_PEAK / mantissa
    by_drift = mass_slope - by_gap - log_normal_cdf_slope(at.drift, log_mass)
    return Scaled(mantissa, log_scale, by_gap, interval.moment * rate, by_drift)
