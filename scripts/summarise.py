"""Summarises one model's fits: estimates, contrasts, predictions, and the digest that later steps read."""

from pathlib import Path

from lbaflow.steps import step

with step(globals()) as job:
    from lbaflow.analysis.digest import summarise_model

    summarise_model(
        [Path(fit) for fit in job.input.fits],
        Path(job.output.summary).parent,
        group_value=job.params.group_value,
        simulated=job.params.simulated,
    )
