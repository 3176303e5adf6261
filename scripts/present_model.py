"""Makes one model's tables and figures."""

from pathlib import Path

from lbaflow.steps import step

with step(globals()) as job:
    from lbaflow.report.model import present_model

    digest = Path(job.input.digest)
    present_model(digest, digest.parent, title=f"{job.wildcards.task}, model {job.wildcards.model}")
