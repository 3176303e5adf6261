# A task's input files, and the check of them that comes before any job.

import hashlib
from functools import cache
from urllib.parse import urlsplit

from snakemake.settings.types import DeploymentMethod

from lbaflow.config.task import is_url


def trial_files(wildcards):
    task = task_of(wildcards)
    if not task.sources:
        return {"files": [f"results/{wildcards.study}/{wildcards.task}/simulated_trials.csv"]}
    import glob
    return {"files": [f for s in task.sources for f in (sorted(glob.glob(s)) or [s])]}


def contents_of_files(wildcards):
    return 1


def check_before_any_job():
    pass
