"""Whether ranks are uniform: simultaneous bands for their ECDF (Säilynoja, Bürkner & Vehtari, 2022)."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from lbaflow.seeds import generator

RANKED_DRAWS = 99
"""So a rank is one of 0 to 99."""
BINS = 20
LEVEL = 0.05
_SIMULATIONS = 200_000

SHARES = np.arange(1, BINS) / BINS
"""Where the ECDF is compared with the uniform's."""


def ecdf_counts(ranks: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many ranks lie under each of SHARES."""
    return np.bincount(ranks * BINS // (RANKED_DRAWS + 1), minlength=BINS).cumsum()[:-1]


class UniformityTest:
    """For so many ranks. Its statistic is the smallest binomial tail probability of the ECDF at any point."""

    def __init__(self, size: int) -> None:
        self.size = size
        counts = np.arange(size + 1)[:, None]
        self._tail = np.minimum(binom.cdf(counts, size, SHARES), binom.sf(counts - 1, size, SHARES))
        uniform = generator(0, "uniformity").multinomial(size, np.full(BINS, 1 / BINS), _SIMULATIONS)
        self._null = np.sort(self._statistic(uniform.cumsum(axis=1)[:, :-1]))

    def _statistic(self, counts: NDArray[np.int64]) -> NDArray[np.float64]:
        return self._tail[counts, np.arange(BINS - 1)].min(axis=-1)

    def p_value(self, ranks: NDArray[np.int64]) -> float:
        as_extreme = np.searchsorted(self._null, self._statistic(ecdf_counts(ranks)), side="right")
        return float(as_extreme + 1) / (_SIMULATIONS + 1)

    def band(self, level: float) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The counts between which a uniform ECDF stays throughout, but for a chance of `level`."""
        inside = self._tail >= self._null[int(level * _SIMULATIONS)]
        return inside.argmax(axis=0), self.size - inside[::-1].argmax(axis=0)
