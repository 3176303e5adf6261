"""From an experiment's rows to its section of the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from lbaflow.analysis.caveats import caveats, origin
from lbaflow.analysis.records import read_results
from lbaflow.config.experiments import EXPERIMENTS, Calibration, ModelRecovery, Planning, Power, Recovery
from lbaflow.csv_files import write_csv
from lbaflow.report.power import planning_section, power_section
from lbaflow.report.replicates import read_rows
from lbaflow.report.section import Section, write_sections
from lbaflow.report.validation import calibration_section, model_recovery_section, recovery_section

_SECTIONS: dict[type, Callable[..., tuple[Section, pd.DataFrame]]] = {
    Power: lambda rows, entry, sources: power_section(rows, entry, sources[0]),
    Planning: lambda rows, entry, _: planning_section(rows, entry),
    Calibration: lambda rows, entry, _: calibration_section(rows, entry),
    Recovery: lambda rows, entry, _: recovery_section(rows, entry),
    ModelRecovery: lambda rows, entry, _: model_recovery_section(rows, entry),
}


def present_experiment(
    experiment: str, settings: Mapping[str, Any], fitted_models: Sequence[Path], folder: Path
) -> None:
    """`fitted_models` are those of the real fits that it started from."""
    entry, sources = EXPERIMENTS[experiment](**settings), [read_results(path) for path in fitted_models]
    rows = read_rows(folder / entry.kind.rows)
    section, numbers = _SECTIONS[type(entry)](rows, entry, sources)
    write_csv(numbers.assign(data=origin(simulated=True)), folder / entry.kind.numbers)
    converged = all(source.score.converged for source in sources) and bool(rows["converged"].any())
    write_sections([replace(section, caveats=caveats(simulated=True, converged=converged))], folder / "sections.json")
