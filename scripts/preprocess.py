"""Reads a task's files, and keeps or counts every row."""

from pathlib import Path

from lbaflow.steps import say, step

with step(globals()) as job:
    from lbaflow.config.reading import Reading
    from lbaflow.config.schema import Study
    from lbaflow.trials.designs import designs_of
    from lbaflow.trials.preprocess import preprocess
    from lbaflow.trials.store import write_prepared

    prepared = preprocess([Path(file) for file in job.input.files], Reading(**job.params.reading), job.params.groups)
    for note in prepared.notes:
        say(note)
    designs_of(Study(**job.params.study), job.wildcards.task, prepared.trials)
    write_prepared(prepared, Path(job.output.trials).parent, job.params.simulated)
