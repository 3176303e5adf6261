"""Compares a study's models by PSIS-LOO."""

from pathlib import Path

from lbaflow.steps import nested, step

with step(globals()) as job:
    from lbaflow.report.loo import present_loo

    present_loo(nested(job.params.models, job.input.loos), Path(job.output[0]).parent, simulated=job.params.simulated)
