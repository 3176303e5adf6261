"""The default lower limit of the RT window."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lbaflow.trials.tails import tails_of

USUAL_CUT = 0.3
NEXT_TO_NOTHING = 0.01
# The empty stretch before the leading edge is what pins the non-decision time, so a lowered cut stays clear of it.
_CLEARANCE = 2 / 3
# No decision is quicker than 100 ms, unless the whole task is: then none takes under a quarter of the median.
_QUICKEST, _QUICKEST_SHARE = 0.1, 0.25
# Evidence, in log units, that the faster trials were removed before we got them. A leading edge is steep in any case.
_TRIMMED = 20.0


def default_cut(responses: pd.DataFrame, cell: Sequence[str]) -> float:
    """The usual one, unless it takes more than next to nothing of some condition's errors or correct responses."""
    edge = responses.groupby([*cell, "correct"])["rt"].quantile(NEXT_TO_NOTHING, interpolation="lower").min()
    if edge >= USUAL_CUT:
        return USUAL_CUT
    backwards = np.sort(-responses["rt"].to_numpy())
    if tails_of(backwards, np.zeros(len(backwards), int)).evidence(np.inf)[0] > _TRIMMED:
        return math.floor(-1000 * backwards[-1]) / 1000
    anticipation = min(_QUICKEST, _QUICKEST_SHARE * responses.groupby(list(cell))["rt"].median().min())
    return math.floor(100 * max(_CLEARANCE * edge, anticipation) + 1e-9) / 100
