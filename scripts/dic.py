"""Compares a study's models by DIC."""

from pathlib import Path

from lbaflow.steps import nested, step

with step(globals()) as job:
    from lbaflow.analysis.comparison import write_dic

    write_dic(nested(job.params.models, job.input.digests), Path(job.output.dic))
