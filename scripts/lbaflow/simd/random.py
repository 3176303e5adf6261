"""Random numbers and the Metropolis test, for compiled code."""

import math

import numpy as np

from lbaflow.simd.compiling import compiled, inlined


@compiled
def uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low + (high - low) * rng.random()


@compiled
def normal(rng: np.random.Generator) -> float:
    return rng.standard_normal()


@inlined
def chance_of(log_ratio: float) -> float:
    return math.exp(min(log_ratio, 0.0)) if log_ratio > -math.inf else 0.0


@compiled
def accepts(log_ratio: float, rng: np.random.Generator) -> bool:
    """A ratio that is not a number is a rejection."""
    return log_ratio >= 0 or rng.random() < math.exp(log_ratio)
