"""The LBA's numerical side, as `families.interface.Implementation` describes it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from lbaflow.families.interface import Outcome
from lbaflow.families.inversion import simulate as simulate
from lbaflow.families.lba.race import RACER, Race
from lbaflow.simd.arrays import Floats


def kernel(
    cells: Sequence[Sequence[Outcome]], quantity: Callable[[str | float, Mapping[str, str]], int], positive_drift: bool
) -> Race:
    def racer(outcome: Outcome) -> tuple[int, ...]:
        drift, sd = ("vc", "sv") if outcome.is_correct else ("ve", 1.0)
        return (*(quantity(name, outcome.condition) for name in ("A", "B", drift, "t0", sd)), outcome.responses)

    return Race(np.array([list(map(racer, outcomes)) for outcomes in cells], RACER), positive_drift)


def initial_values(start: Floats, median: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    drift = rng.uniform(1.5, 4, start.shape)
    distance = drift * (median - start)
    return {
        "A": distance * 0.7,
        "B": distance * 0.6,
        "vc": drift,
        "ve": drift * 0.4,
        "t0": start,
        "sv": np.ones(start.shape),
    }
