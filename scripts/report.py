"""Joins every study's sections in one page."""

from itertools import islice
from pathlib import Path

from lbaflow.steps import nested, step

with step(globals()) as job:
    from lbaflow.report.page import StudyFiles, write_report

    models, extras = iter(job.input.models), iter(job.input.extras)
    studies = [
        StudyFiles(
            title=study["title"],
            overview=Path(overview),
            dic=Path(dic),
            models=nested(study["models"], models),
            extras=[Path(extra) for extra in islice(extras, study["extras"])],
        )
        for study, overview, dic in zip(job.params.studies, job.input.overviews, job.input.dics, strict=True)
    ]
    write_report(studies, Path(job.output.report), versions=job.params.versions)
