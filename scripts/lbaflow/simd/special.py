"""exp, log and the normal tail for lanes, as polynomials, and their scalar relatives."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from lbaflow.simd.compiling import compiled, inlined, intrinsic
from lbaflow.simd.lanes import WIDTH, Lanes, call_llvm, where
from lbaflow.simd.polynomials import EXPM1_OVER_X, LOG_SERIES, MILLS_REMAINDER, SQUARE_RADIUS, Polynomial

LOG_2 = math.log(2)
NORMAL_PEAK = 1 / math.sqrt(2 * math.pi)
# Beyond this many SDs, the normal CDF is 1 in double precision.
CERTAIN = 8.5


def _polynomial(coefficients: Polynomial) -> Any:
    """A function of lanes, which takes the coefficients of their precision."""

    @intrinsic
    def evaluate(_: Any, x: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            powers = coefficients.single if x.dtype == types.float32 else coefficients.double
            terms = [ir.Constant(values[0].type, [c] * WIDTH) for c in powers]
            # Horner's rule on the even and the odd powers apart, which halves the chain of dependent steps.
            square = builder.fmul(values[0], values[0])
            even, odd = (
                reduce(lambda high, low: call_llvm(builder, "fmuladd", high, square, low), half[::-1])
                for half in (terms[::2], terms[1::2])
            )
            return call_llvm(builder, "fmuladd", odd, values[0], even)

        return x(x), lower

    return evaluate


def _float_format(lanes: Any) -> tuple[Any, Callable[[int], Any]]:
    """NumPy's facts about a lane's float, and a maker of integer vectors of the same size."""
    facts = np.finfo(str(lanes.dtype))
    return facts, lambda number: ir.Constant(ir.VectorType(ir.IntType(facts.bits), WIDTH), [number] * WIDTH)


@intrinsic
def _nearest_power_of_two(_: Any, x: Any) -> Any:
    """(n, 2^n) for the integer n nearest to x; 2^n is 0 where it would underflow."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        facts, integers = _float_format(x)
        bias, floats = facts.maxexp - 1, values[0].type
        # Adding this rounds x, and leaves n + bias in the lowest bits.
        shifter = floats([float(2**facts.nmant + bias)] * WIDTH)
        shifted = builder.fadd(values[0], shifter)
        power = builder.bitcast(builder.shl(builder.bitcast(shifted, integers(0).type), integers(facts.nmant)), floats)
        representable = builder.fcmp_ordered(">", values[0], floats([float(1 - bias)] * WIDTH))
        power = builder.select(representable, power, floats(None))
        return context.make_tuple(builder, signature.return_type, (builder.fsub(shifted, shifter), power))

    return types.UniTuple(x, 2)(x), lower


@intrinsic
def _split_exponent(_: Any, x: Any) -> Any:
    """(m, n) with x = m 2^n and m between sqrt(1/2) and sqrt(2)."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        facts, integers = _float_format(x)
        bias, floats = facts.maxexp - 1, values[0].type
        one, root_half, shifter = np.array([1, 0.5**0.5, 2**facts.nmant], facts.dtype).view(f"i{facts.bits // 8}")
        bits = builder.add(builder.bitcast(values[0], integers(0).type), integers(int(one - root_half)))
        mantissa = builder.add(builder.and_(bits, integers(2**facts.nmant - 1)), integers(int(root_half)))
        shifted = builder.bitcast(
            builder.or_(builder.lshr(bits, integers(facts.nmant)), integers(int(shifter))), floats
        )
        exponent = builder.fsub(shifted, floats([float(2**facts.nmant + bias)] * WIDTH))
        return context.make_tuple(builder, signature.return_type, (builder.bitcast(mantissa, floats), exponent))

    return types.UniTuple(x, 2)(x), lower


_expm1_over_x = _polynomial(EXPM1_OVER_X)
_log_series = _polynomial(LOG_SERIES)
_mills_series = _polynomial(MILLS_REMAINDER)


@inlined
def exp(x: Lanes) -> Lanes:
    """For x that does not overflow."""
    exponent, power = _nearest_power_of_two(x * (1 / LOG_2))
    rest = x - exponent * LOG_2
    return where(power > 0.0, power + power * rest * _expm1_over_x(rest), 0.0)


@inlined
def expm1(x: Lanes) -> Lanes:
    return where(abs(x) < LOG_2 / 2, x * _expm1_over_x(x), exp(x) - 1.0)


@inlined
def log(x: Lanes) -> Lanes:
    """Minus infinity for anything that is not positive."""
    mantissa, exponent = _split_exponent(x)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return where(x > 0.0, exponent * LOG_2 + ratio * _log_series(ratio * ratio - SQUARE_RADIUS), -math.inf)


@inlined
def normal_tail(z: Lanes) -> tuple[Lanes, Lanes]:
    """For z >= 0: the normal's upper tail, and that tail's integral from z on, each over the density at z."""
    y = 1.0 / (z + 4.0)
    remainder = y * _mills_series(y - 0.125)
    return y + y * y * (4.0 + remainder), y * y * (16.0 - z * remainder)


@compiled
def log_normal_cdf(x: float) -> float:
    if x > 0:
        return math.log1p(-0.5 * math.erfc(x * 0.5**0.5))
    if x > -37:
        return math.log(0.5 * math.erfc(-x * 0.5**0.5))
    s = 1 / (x * x)
    return -0.5 * x * x + math.log(-NORMAL_PEAK / x * (1 - s * (1 - 3 * s * (1 - 5 * s * (1 - 7 * s)))))


@inlined
def log_positive_mass(location: float, scale: float) -> float:
    """The log of a truncated normal's normalising constant."""
    return 0.0 if location > CERTAIN * scale else log_normal_cdf(location / scale)


@inlined
def log_normal_cdf_slope(x: float, log_cdf: float) -> float:
    return NORMAL_PEAK * math.exp(-0.5 * x * x - log_cdf)


@compiled
def inverse_log_normal_cdf(log_cdf: float, guess: float) -> float:
    """By Newton's method on the smaller tail, whose log is concave, so that it converges from any guess."""
    sign = 1.0
    if log_cdf > -LOG_2:
        sign, log_cdf = -1.0, math.log(-math.expm1(log_cdf))
    x = min(sign * guess, 0.0)
    for _ in range(100):
        reached = log_normal_cdf(x)
        step = (log_cdf - reached) / log_normal_cdf_slope(x, reached)
        x += step
        if not abs(step) > 1e-6:
            break
    return sign * x
