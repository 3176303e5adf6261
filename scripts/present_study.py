"""Makes a study's DIC table, its table of exclusions, and its methods paragraph."""

from pathlib import Path

from lbaflow.steps import nested, step

with step(globals()) as job:
    from lbaflow.config.schema import Study
    from lbaflow.report.study import present_study
    from lbaflow.trials.store import read_exclusions, read_notes

    tasks = job.params.models
    present_study(
        Study(**job.params.study),
        job.params.seed,
        nested(tasks, job.input.fitted_models),
        {task: read_exclusions(path) for task, path in zip(tasks, job.input.exclusions, strict=True)},
        {task: read_notes(path) for task, path in zip(tasks, job.input.notes, strict=True)},
        Path(job.output[0]).parent,
    )
