"""Makes an experiment's tables, figures and section of the report."""

from lbaflow.steps import step

with step(globals()) as job:
    from pathlib import Path

    from lbaflow.report.experiments import present_experiment

    fitted_models, rows = list(map(Path, job.input.fitted_models)), Path(job.input.rows)
    present_experiment(job.params.experiment, job.params.settings, fitted_models, rows.parent)
