"""Scores one model's trials by PSIS-LOO."""

from pathlib import Path

from lbaflow.steps import step

with step(globals()) as job:
    from lbaflow.analysis.loo import write_loo

    write_loo([Path(fit) for fit in job.input.fits], Path(job.output.loo))
