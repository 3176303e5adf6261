"""Which differences between data and predictions are both real and large enough to matter."""

import numpy as np
import pandas as pd

# Too small to matter, as a share of the condition's median RT, or for time-outs of its trials:
TOLERATED = {"error_speed": 0.05, "leading_edge": 0.03, "slow_tail": 0.1, "time_outs": 0.03}
SDS = 3.5
"""A miss must also pass this many SDs of the predictions."""


def misses(cells: pd.DataFrame, feature: str, sds: float = SDS) -> pd.DataFrame:
    """The cells that are missed, the worst first. `excess` is observed less predicted."""
    seen, expected, spread = np.array(cells[feature].tolist(), float).T
    tolerated = TOLERATED[feature] * (1 if feature == "time_outs" else cells["median"].to_numpy())
    cells = cells.assign(seen=seen, expected=expected, excess=seen - expected)
    return cells[abs(seen - expected) > np.maximum(sds * spread, tolerated)].sort_values(
        "excess", key=lambda x: -abs(x)
    )
