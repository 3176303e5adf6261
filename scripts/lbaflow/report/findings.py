"""A study's findings, as sentences and as a table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from lbaflow.analysis.findings import DIFFERENCE, DISPUTED, FALSE_ALARMS
from lbaflow.families import FAMILIES
from lbaflow.report import wording
from lbaflow.report.section import Section
from lbaflow.report.tables import Table

LISTED = 12
MEASURES = {name: words for family in FAMILIES.values() for name, words in family.findings.items()}
RULE = (
    "A difference in caution, sensitivity or non-decision time was asserted only if it lay far enough from 0, in "
    f"posterior SDs, to allow a {FALSE_ALARMS:.0%} chance of any false alarm among the task's comparisons (Bonferroni)"
)
AGREEMENT = (
    ", and if every model that DIC did not rule out had it too, with a 95% HDI that excluded 0. A model could lack it "
    "if it tied the groups, or changed more measures than the best model did"
)


def findings_section(rows: pd.DataFrame, tasks: Sequence[str], group_value: str, caveats: Sequence[str]) -> Section:
    lines = [line for task in tasks for line in _lines(rows[rows["task"] == task], f"Task {task}: " * (len(tasks) > 1))]
    frame = pd.DataFrame(
        {
            "Task": rows["task"],
            "Measure": rows["parameter"],
            "Difference": rows["comparison"],
            "Estimate": rows["mean"].astype(float),
            "95% HDI": [
                wording.MISSING if pd.isna(low) else wording.interval(low, high)
                for low, high in zip(rows["hdi_low"], rows["hdi_high"], strict=True)
            ],
            "From the model": rows["model"],
            "Verdict": [": ".join(filter(None, pair)) for pair in zip(rows["verdict"], rows["reason"], strict=True)],
        }
    )
    note = (
        f"{RULE}{AGREEMENT}. Unclear does not mean that there is none. Each is averaged over the groups and conditions "
        f"that it does not compare, and is that of {wording.GROUP_VALUES[group_value]}."
    )
    bold = pd.DataFrame({"Verdict": rows["verdict"] == DIFFERENCE})
    table = Table("findings_table", "Every difference that was tested.", frame, bold, note)
    return Section("Findings", "\n".join(lines), tables=[table], caveats=caveats)


def _lines(rows: pd.DataFrame, prefix: str) -> Iterator[str]:
    found, disputed = rows[rows["verdict"] == DIFFERENCE], rows[rows["reason"] == DISPUTED]
    tested = wording.count(len(rows), "difference")
    if rows.empty:
        yield f"{prefix}No model lets anything differ between groups or conditions."
    elif found.empty:
        yield f"{prefix}Of {tested} tested, none is clear. That does not show that there is none."
    else:
        yield f"{prefix}Of {tested} tested, {len(found)} {'is' if len(found) == 1 else 'are'} clear:"
    yield from (f"- {_sentence(row)}." for row in found.head(LISTED).to_dict("records"))
    if len(found) > LISTED:
        yield f"- The table of findings has {len(found) - LISTED:,} more."
    if len(disputed):
        yield "Models that fit about equally well disagree on these, so they are not asserted:"
    for row in disputed.head(LISTED).to_dict("records"):
        what = f"{MEASURES[row['parameter']]}, {row['comparison']}"
        yield f"- {what}: found by the model {row['model']}, but not by {row['dissenting']}."


def _sentence(row: Mapping[Any, Any]) -> str:
    sign, measure = 1 if row["mean"] > 0 else -1, MEASURES[row["parameter"]]
    groups, levels = (row["group"], row["baseline_group"])[::sign], (row["level"], row["baseline_level"])[::sign]
    if row["kind"] == "group":
        claim = f"{measure} is higher in {groups[0]} than in {groups[1]}"
    elif row["kind"] == "factor":
        claim = f"{measure} is higher at {row['factor']} {levels[0]} than at {levels[1]}"
    else:
        change = f"its change from {row['baseline_level']} to {row['level']}"
        claim = f"{measure}: {change} is more positive in {groups[0]} than in {groups[1]}"
    low, high = sorted([sign * row["hdi_low"], sign * row["hdi_high"]])
    text = f"{claim}, by {wording.number(abs(row['mean']))}, 95% HDI {wording.interval(low, high)}"
    if row["evidence"]:
        text += f" (odds {wording.odds(row['log_odds'], row['is_bound'])} to 1: {row['evidence']} evidence)"
    return text
