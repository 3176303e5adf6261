"""Downloads a task's trials, and checks their hash."""

from pathlib import Path

from lbaflow.steps import step

with step(globals()) as job:
    from lbaflow.trials.locate import download

    download(job.params.url, job.params.sha256, Path(job.output.file))
