"""What the experiments' sections share: reading the replicates' rows, and accounting for every replicate."""

from pathlib import Path

import pandas as pd

from lbaflow.csv_files import read_csv
from lbaflow.report import wording

_NUMBERS = (
    *("replicate", "redraws", "true_difference", "log_odds", "mcse", "people", "trials", "rank", "dic"),
    *("true", "estimate", "hdi_low", "hdi_high"),
)
_FLAGS = ("converged", "is_bound", "preferred")


def read_rows(path: Path) -> pd.DataFrame:
    rows = read_csv(path, _NUMBERS)
    counts = {name: rows[name].astype(int) for name in ("replicate", "people", "trials", "rank") if name in rows}
    return rows.assign(**counts, **{name: rows[name] == "True" for name in _FLAGS if name in rows})


def account(
    rows: pd.DataFrame, arm: list[str], treatment: str = "They are left out of every rate and figure"
) -> tuple[str, list[str]]:
    """A sentence that counts the replicates, and a warning that names any that did not converge."""
    replicates = rows.drop_duplicates([*arm, "replicate"])
    failed, redraws = replicates[~replicates["converged"]], int(replicates["redraws"].sum())
    sentence = (
        f"Of {wording.count(len(replicates), 'simulated data set')}, {len(replicates) - len(failed):,} converged."
    )
    if redraws:
        sentence += f" {wording.count(redraws, 'draw')} in which somebody could never respond had to be made again."
    names = [" ".join(map(str, row)) for row in failed[[*arm, "replicate"]].itertuples(index=False)]
    warning = (
        f"{len(failed):,} of {len(replicates):,} replicates did not converge: {wording.listing(names)}. {treatment}."
    )
    return sentence, [warning] if names else []


def percent(share: float) -> str:
    return wording.MISSING if pd.isna(share) else f"{share:.1%}"


def with_interval(share: float, low: float, high: float) -> str:
    return wording.MISSING if pd.isna(share) else f"{share:.1%} [{100 * low:.1f}, {100 * high:.1f}]"
