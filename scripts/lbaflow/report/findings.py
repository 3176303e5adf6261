"""A model's contrasts, as sentences."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lbaflow.model.spec import EVERYBODY
from lbaflow.report import wording

LISTED = 6
WEAK = ("inconclusive", "positive")
HEADINGS = {"group": "Between groups", "factor": "Between conditions", "interaction": "Between groups' changes"}


def differences(contrasts: pd.DataFrame) -> str:
    """For each kind of contrast, how many are reliable, and a list of the clearest."""
    lines = [line for kind, rows in contrasts.groupby("kind", sort=False) for line in _lines(str(kind), rows)]
    return "\n".join(lines) or "This model lets nothing differ between groups or conditions."


def _lines(kind: str, rows: pd.DataFrame) -> list[str]:
    reliable, total = rows[rows["reliable"]], wording.count(len(rows), "difference")
    if reliable.empty:
        lead = f"no 95% HDI excludes 0, of {total}. The highest odds:"
        ranked = _merged(rows).sort_values("log_odds", key=abs, ascending=False, kind="stable").head(LISTED)
        shown = ranked.head(max(1, (~ranked["evidence"].isin(WEAK)).sum()))
    else:
        merged = _merged(reliable)
        clarity = merged["mean"].abs() / (merged["hdi_high"] - merged["hdi_low"])
        # Each family and factor gets its turn, so that one large effect does not fill the list.
        turn = clarity.groupby([merged["parameter"].str.extract(r"([A-Za-z0]+)")[0], merged["factor"].fillna("")])
        order = pd.DataFrame({"turn": turn.rank(ascending=False), "doubt": -clarity}).sort_values(["turn", "doubt"])
        shown = merged.loc[order.index[:LISTED]].sort_index()
        lead = (
            f"the 95% HDI excludes 0 for {len(reliable)} of {total}{'. Among the clearest' * (len(merged) > LISTED)}:"
        )
    return [f"{HEADINGS[kind]}, {lead}", *(f"- {_sentence(row)}" for row in shown.to_dict("records"))]


def _merged(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for a parameter and the derived measures that differ by exactly as much, such as B and caution."""
    same = rows.groupby([rows["comparison"], rows["group"], rows["mean"].round(10)])["parameter"]
    names = same.transform(lambda own: own.iloc[0] + f" (and so {wording.listing(list(own)[1:], 2)})" * (len(own) > 1))
    return rows.assign(parameter=names)[same.cumcount() == 0]


def _sentence(row: Mapping[Any, Any]) -> str:
    sign = 1 if row["mean"] > 0 else -1
    groups, levels = (row["group"], row["baseline_group"])[::sign], (row["level"], row["baseline_level"])[::sign]
    if row["kind"] == "group":
        claim = f"{row['parameter']} is higher in {groups[0]} than in {groups[1]}"
    elif row["kind"] == "factor":
        who = f"in {row['group']}, " * (row["group"] != EVERYBODY)
        claim = f"{who}{row['parameter']} is higher at {row['factor']} {levels[0]} than at {levels[1]}"
    else:
        change = f"the change in {row['parameter']} from {row['baseline_level']} to {row['level']}"
        claim = f"{change} is more positive in {groups[0]} than in {groups[1]}"
    low, high = sorted([sign * row["hdi_low"], sign * row["hdi_high"]])
    odds = f"odds {wording.odds(row['log_odds'], row['is_bound'])} to 1: {row['evidence']} evidence"
    return f"{claim}, by {wording.number(abs(row['mean']))} {wording.interval(low, high)} ({odds})"
