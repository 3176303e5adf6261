"""Highest-density intervals."""

import numpy as np
from numpy.typing import NDArray

MASS = 0.95


def hdi(draws: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The ends of the narrowest interval that holds 95% of the draws along the first axis."""
    ordered = np.sort(draws, axis=0)
    span = int(MASS * len(ordered))
    start = np.argmin(ordered[span:] - ordered[: len(ordered) - span], axis=0, keepdims=True)
    return np.take_along_axis(ordered, start, axis=0)[0], np.take_along_axis(ordered, start + span, axis=0)[0]


def mean_and_hdi(draws: NDArray[np.float64]) -> dict[str, float]:
    """The columns that describe one quantity, from its draws in any shape."""
    low, high = hdi(draws.ravel())
    return {"mean": float(draws.mean()), "hdi_low": float(low), "hdi_high": float(high)}
