"""From an experiment's rows to its section of the report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lbaflow.analysis.caveats import caveats, origin
from lbaflow.analysis.records import read_results
from lbaflow.config.experiments import Calibration, ModelRecovery, Planning, Power, Recovery
from lbaflow.csv_files import write_csv
from lbaflow.report.names import EXPERIMENT_FILES
from lbaflow.report.power import planning_section, power_section
from lbaflow.report.replicates import read_rows
from lbaflow.report.section import write_sections
from lbaflow.report.validation import calibration_section, model_recovery_section, recovery_section


def present_experiment(
    experiment: str, settings: Mapping[str, Any], fitted_models: Sequence[Path], folder: Path
) -> None:
    """`fitted_models` are those of the real fits that it started from."""
    files, sources = EXPERIMENT_FILES[experiment], [read_results(path) for path in fitted_models]
    rows = read_rows(folder / files.rows)
    section, numbers = {
        "power": lambda: power_section(rows, Power(**settings), sources[0]),
        "planning": lambda: planning_section(rows, Planning(**settings)),
        "calibration": lambda: calibration_section(rows, Calibration(**settings)),
        "recovery": lambda: recovery_section(rows, Recovery(**settings)),
        "model_recovery": lambda: model_recovery_section(rows, ModelRecovery(**settings)),
    }[experiment]()
    write_csv(numbers.assign(data=origin(simulated=True)), folder / files.numbers)
    converged = all(source.score.converged for source in sources) and bool(rows["converged"].any())
    write_sections([replace(section, caveats=caveats(simulated=True, converged=converged))], folder / "sections.json")
