"""The report's section on leave-one-out cross-validation."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from lbaflow.analysis.caveats import NOT_CONVERGED, caveats, origin
from lbaflow.analysis.evidence import ERRORS_TO_CLEAR
from lbaflow.analysis.loo_comparison import loo_table, read_loo
from lbaflow.csv_files import write_csv
from lbaflow.report import wording
from lbaflow.report.ranking import unrankable, verdict, winners
from lbaflow.report.section import Section, write_sections
from lbaflow.report.tables import Table

SMALL_LEAD = 4
"""Below this, the standard error of a difference in elpd is itself unreliable."""
HEADINGS = {
    "task": "Task",
    "model": "Model",
    "elpd": "elpd",
    "se": "SE",
    "p_loo": "p_loo",
    "delta": "Below the best",
    "delta_se": "SE of that difference",
    "high_pareto_k": "Trials with high Pareto k",
    "status": "Status",
}
REFERENCE = (
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using leave-one-out "
    "cross-validation and WAIC. Statistics and Computing, 27, 1413-1432."
)


def present_loo(loos: Mapping[str, Mapping[str, Path]], folder: Path, *, simulated: Mapping[str, bool]) -> None:
    """Write loo.csv, loo_table.* and the section loo.json."""
    scores = {task: {model: read_loo(path) for model, path in own.items()} for task, own in loos.items()}
    rows = loo_table(scores)
    is_behind = rows["delta"] > (ERRORS_TO_CLEAR * rows["delta_se"]).clip(lower=SMALL_LEAD)
    outcomes = {task: {model: one.outcome for model, one in own.items()} for task, own in scores.items()}
    write_csv(rows.assign(data=[origin(simulated[task]) for task in rows["task"]]), folder / "loo.csv")
    table = Table(
        "loo_table",
        "Expected log predictive density (elpd) of a left-out trial, summed over trials. A clear winner is in bold.",
        rows[list(HEADINGS)].rename(columns=HEADINGS),
        pd.DataFrame(dict.fromkeys(("Model", "elpd"), winners(rows, is_behind))),
    )
    section = Section(
        "Cross-validation",
        " ".join(_verdict(own, is_behind) for _, own in rows.groupby("task", sort=False)),
        paragraphs=[
            "PSIS-LOO (Vehtari et al., 2017), computed with ArviZ, estimates how well each model predicts a new trial "
            "from the same people. It does not say how well a model predicts new people. A lead is called clear if it "
            f"is more than {SMALL_LEAD} and more than twice its standard error."
        ],
        warnings=[*unrankable("LOO", outcomes), *_pareto_warnings(rows)],
        tables=[table],
        caveats=caveats(any(simulated[task] for task in loos), converged=not rows["status"].eq(NOT_CONVERGED).any()),
        references=[REFERENCE],
    )
    write_sections([section], folder / "loo.json")


def _verdict(rows: pd.DataFrame, is_behind: pd.Series) -> str:
    if len(rows) == 1:
        return f"Task {rows['task'].item()} has one model, whose elpd is {wording.number(rows['elpd'].item())}."
    return verdict("PSIS-LOO", rows, rows["delta_se"], is_behind, "a clear lead", "twice the error")


def _pareto_warnings(rows: pd.DataFrame) -> list[str]:
    places = [
        f"{row['high_pareto_k']:,} of {row['trials']:,} trials in {row['model']} ({row['task']})"
        for row in rows[rows["high_pareto_k"] > 0].to_dict("records")
    ]
    text = (
        f"Pareto k is too high for {wording.listing(places)}. Such trials sway the fit so much that their scores "
        "are unreliable, and tend to flatter the model. They are often a person's fastest, whose pull 'contaminants' "
        "lessens."
    )
    return [text] if places else []
