"""Makes one model's tables and figures."""

from pathlib import Path

from lbaflow.steps import step

with step(globals()) as job:
    from lbaflow.report.model import present_model

    fitted = Path(job.input.fitted)
    present_model(fitted, fitted.parent, title=f"{job.wildcards.task}, model {job.wildcards.model}")
