"""Whether RTs end abruptly, as they do at a deadline.

The slowest RTs of a set are taken to thin out exponentially. The evidence for an end is the log likelihood ratio of
that tail cut at the slowest RT, against the same cut at a later limit. Without an end it is about 1 on average.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

FEWEST = 12
# Over a longer stretch, real tails are not exponential.
_SHARE, _MOST = 3, 200

# An exponential of these rates, cut at 1: its mean, and its mean log density in units of that mean.
_RATE = np.geomspace(40, 1e-3, 400)
_MEAN = 1 / _RATE - 1 / np.expm1(_RATE)
_FIT = np.log(_RATE / -np.expm1(-_RATE)) - _RATE * _MEAN + np.log(_MEAN)


class Tails(NamedTuple):
    """An entry for each set of RTs."""

    slowest: Floats
    size: Floats
    """Of the RTs in the tail; 0 for a set that is too small to judge."""
    start: Floats
    mean: Floats
    """Of the tail's RTs, from its start."""

    def evidence(self, limit: Floats | float) -> Floats:
        return self.size * (_fit(self._place(self.slowest)) - _fit(self._place(limit)))

    def most_beyond(self, limit: Floats) -> Floats:
        """The most trials that the tail could plausibly put beyond `limit`."""
        place = self._place(limit) * (1 + 2 / np.sqrt(np.maximum(self.size, 1)))
        return np.where(self.size > 0, self.size / np.expm1(np.interp(place, _MEAN, _RATE)), np.inf)

    def _place(self, limit: Floats | float) -> Floats:
        return self.mean / np.maximum(limit - self.start, 1e-9)


def tails_of(rt: Floats, sets: NDArray[np.int64]) -> Tails:
    """`rt` is sorted, and `sets` numbers each RT's set from 0 up, leaving no number out."""
    rt, sizes = rt[np.argsort(sets, kind="stable")], np.bincount(sets)
    last = np.cumsum(sizes) - 1
    count = np.minimum(sizes // _SHARE, _MOST) * (sizes >= FEWEST)
    start, totals = rt[last - count], np.cumsum(rt)
    mean = (totals[last] - totals[last - count]) / np.maximum(count, 1) - start
    return Tails(rt[last], count * (rt[last] > start), start, np.maximum(mean, 0))


def _fit(place: Floats) -> Floats:
    """Where the mean lies past the middle, the best fit is flat."""
    return np.where(place > 0.5, np.log(np.maximum(place, 0.5)), np.interp(place, _MEAN, _FIT))
