"""Summarises one model's fits: estimates, contrasts, predictions, and the fitted that later steps read."""

from pathlib import Path

from lbaflow.steps import step

with step(globals()) as job:
    from lbaflow.analysis.model_results import summarise_model
    from lbaflow.trials.store import read_late

    summarise_model(
        [Path(fit) for fit in job.input.fits],
        Path(job.output.summary).parent,
        group_value=job.params.group_value,
        odds_labels=job.params.odds_labels,
        late=read_late(job.input.late),
        simulated=job.params.simulated,
    )
