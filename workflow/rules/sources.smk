# A task's input files, and the check of them that comes before any job.

import glob
from functools import cache

from snakemake.settings.types import DeploymentMethod

from lbaflow.config.task import is_url
from lbaflow.trials.locate import download_name, local_files
from lbaflow.workflow.provenance import digest_of


@cache
def users_files(source):
    """As a module, a file that does not exist yet may be the output of the other workflow's rule."""
    if IS_MODULE and not glob.has_magic(source):
        return [local(source)]
    with refusals():
        return [local(str(path)) for path in local_files(source)]


def trial_files(wildcards):
    task, folder = task_of(wildcards), f"results/{wildcards.study}/{wildcards.task}"
    files = []
    for number, source in enumerate(task.sources):
        files += [f"{folder}/.downloads/{number}/{download_name(source)}"] if is_url(source) else users_files(source)
    return {
        "files": files or [f"{folder}/simulated_trials.csv"],
        "people": users_files(task.people) if task.people else [],
    }


def contents_of_files(wildcards):
    """Snakemake alone goes by a file's time, and so misses one that is replaced by an older one."""
    task = task_of(wildcards)
    sources = [source for source in (*task.sources, task.people) if source and not is_url(source) and not IS_MODULE]
    return [digest_of(str(path)) for source in sources for path in users_files(source)]


def tasks_awaiting(rule):
    jobs = [job for job in workflow.dag.needrun_jobs() if job.rule.name == rule]
    return {(job.wildcards.study, job.wildcards.task) for job in jobs}


def check_before_any_job():
    """Refuses bad trials and unidentifiable models. Trials that a job has yet to make are checked by `preprocess`."""
    unread, unfitted = tasks_awaiting("preprocess"), tasks_awaiting("fit")
    if steps.ALREADY_CHECKED in os.environ or not unread | unfitted:
        return
    # Under conda, this Python need not have the libraries that read trials.
    if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
        return
    from lbaflow.trials.designs import designs_of
    from lbaflow.trials.store import read_trials
    from lbaflow.trials.survey import survey

    for name, task in sorted(unread):
        study = SETTINGS.studies[name]
        one_task = study.model_copy(update={"tasks": {task: study.tasks[task]}})
        with refusals():
            list(survey(SETTINGS.model_copy(update={"studies": {name: one_task}}), Path()))
    for name, task in sorted(unfitted - unread):
        with refusals(f"{name}/{task}: "):
            designs_of(SETTINGS.studies[name], task, read_trials(f"results/{name}/{task}/trials.csv"))
