"""An exact simulator for any family, by inverting its survivor function. A narrow window costs nothing extra."""

from collections.abc import Callable

import numpy as np

from lbaflow.families.interface import NOBODY
from lbaflow.simd.arrays import Floats

# Each halves the range of log RT, which starts at most 56 wide: RTs end up right to 10 digits.
_BISECTIONS = 40


def simulate(
    log_density: Callable[[Floats, int], Floats], outcomes: int, log_survivor: Floats, early: Floats, late: Floats
) -> tuple[Floats, Floats]:
    for _ in range(_BISECTIONS):
        middle = np.sqrt(early * late)
        too_early = log_density(middle, NOBODY) > log_survivor
        early, late = np.where(too_early, middle, early), np.where(too_early, late, middle)
    return late, np.column_stack([log_density(late, outcome) for outcome in range(outcomes)])
