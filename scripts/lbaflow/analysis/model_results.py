"""All that is computed from a model's fits, in one pass."""

import platform
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pandas as pd
import scipy

import lbaflow
from lbaflow.analysis.caveats import with_caveats
from lbaflow.analysis.contrasts import contrasts, group_estimates, main_contrasts
from lbaflow.analysis.dic import score
from lbaflow.analysis.plot_data import chain_plot_data, density_plot_data
from lbaflow.analysis.predictive import predictive_checks
from lbaflow.analysis.records import MAX_PANELS, ModelResults, write_results
from lbaflow.analysis.summary import convergence, summarise_fit
from lbaflow.csv_files import write_csv
from lbaflow.design.design import Design
from lbaflow.sampling.fit import Fit, GroupValue
from lbaflow.sampling.storage import read_fit
from lbaflow.spec.formula import ACCUMULATOR


def summarise_model(fits: Sequence[Path], folder: Path, *, simulated: bool, **options: Any) -> None:
    """Write summary.csv, contrasts.csv, cdf.csv and model_results.json. `options` are those of `analyse`."""
    result = analyse([read_fit(path) for path in fits], simulated=simulated, **options)
    for name, table in (("summary", result.summary), ("contrasts", result.contrasts), ("cdf", _cdf_table(result))):
        write_csv(with_caveats(table, simulated, result.score.converged), folder / f"{name}.csv")
    write_results(result, folder / "model_results.json")


def analyse(
    fits: Sequence[Fit],
    group_value: GroupValue = "mean",
    simulated: bool = False,
    odds_labels: bool = False,
    late: pd.DataFrame | None = None,
) -> ModelResults:
    """`late` counts each person's time-outs by condition, where they are known."""
    summarised = [(fit, summarise_fit(fit)) for fit in fits]
    designs = [fit.design for fit in fits]
    cells, people = predictive_checks(fits, late)
    panels = max(MAX_PANELS // len(fits), 6)
    return ModelResults(
        spec=designs[0].spec.model_copy(update={"groups": tuple(name for own in designs for name in own.groups)}),
        sampler=fits[0].sampler,
        group_value=group_value,
        odds_labels=odds_labels,
        score=score(fits, simulated),
        versions=_versions(),
        window={end: _limits(designs, f"window_{end}") for end in ("low", "high")},
        summary=pd.concat([summary for _, summary in summarised], ignore_index=True),
        groups=group_estimates(fits, group_value),
        contrasts=contrasts(fits, group_value, odds_labels),
        main_contrasts=main_contrasts(fits, group_value, odds_labels),
        convergence=pd.DataFrame([convergence(fit, summary) for fit, summary in summarised]),
        uninformed=pd.DataFrame(
            [pair for own in designs for pair in _uninformed(own)], columns=["subject", "parameter"]
        ),
        cells=cells,
        people=people.assign(empty_cells=people["subject"].map(_empty_cells(designs))),
        chains=pd.DataFrame([row for fit, summary in summarised for row in chain_plot_data(fit, summary, panels)]),
        densities=pd.DataFrame([row for fit in fits for row in density_plot_data(fit)]),
    )


def _versions() -> dict[str, str]:
    libraries = {library.__name__: library.__version__ for library in (lbaflow, np, scipy, numba, pd)}
    return libraries | {"Python": platform.python_version()}


def _limits(designs: Sequence[Design], column: str) -> list[float]:
    return [min(own.trials[column].min() for own in designs), max(own.trials[column].max() for own in designs)]


def _uninformed(design: Design) -> list[tuple[str, str]]:
    """The people and parameters for which the person has no trial. Every accumulator races on every trial."""
    cells = design.trials[["subject", *design.cell_columns]].drop_duplicates()
    pairs = []
    for parameter in design.parameters:
        applies = np.ones(len(cells), bool)
        for factor, level in parameter.levels:
            if factor != ACCUMULATOR:
                applies &= cells[factor].to_numpy() == level
        informed = set(cells["subject"][applies])
        pairs += [(subject, parameter.name) for subject in design.subjects if subject not in informed]
    return pairs


def _empty_cells(designs: Sequence[Design]) -> pd.Series[int]:
    """For each person, how many of the task's conditions they have no trial in."""
    factors = list(designs[0].spec.factors)
    cells = pd.concat([design.trials[["subject", *factors]].drop_duplicates() for design in designs])
    conditions = len(cells[factors].drop_duplicates()) if factors else 1
    return conditions - cells["subject"].value_counts()


def _cdf_table(result: ModelResults) -> pd.DataFrame:
    """The numbers behind the figure of defective CDFs."""
    return pd.DataFrame(
        [
            (cell["group"], ",".join(cell["condition"]), outcome, source, rt, probability)
            for cell in result.cells.to_dict("records")
            for outcome in ("correct", "error")
            for source, column in (("data", "points"), ("model", "curve"))
            for rt, probability in cell[f"{outcome}_{column}"].T
        ],
        columns=["group", "condition", "outcome", "source", "rt", "probability"],
    )
