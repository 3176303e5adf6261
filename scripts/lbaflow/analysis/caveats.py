"""The warnings that travel with numbers, wherever they appear."""

import pandas as pd

SIMULATED = "simulated data"
NOT_CONVERGED = "not converged"


def caveats(simulated: bool, converged: bool = True) -> list[str]:
    return [SIMULATED] * simulated + [NOT_CONVERGED] * (not converged)


def status(converged: bool) -> str:
    return "converged" if converged else NOT_CONVERGED


def origin(simulated: bool) -> str:
    return "simulated" if simulated else "observed"


def with_caveats(table: pd.DataFrame, simulated: bool, converged: bool) -> pd.DataFrame:
    """The table with the columns `status` and `data`."""
    return table.assign(status=status(converged), data=origin(simulated))
