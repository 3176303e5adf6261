"""Threads, memory and run time, scaled to the job. Only a cluster enforces the last two; each retry doubles them."""

from collections.abc import Callable, Iterable
from math import ceil
from pathlib import Path
from typing import Any

from lbaflow.workflow.arms import Arms
from lbaflow.workflow.studies import Studies, Wildcards

# About 40,000 trials. A smaller fit gains less from a second core than another job would.
_MB_PER_THREAD = 2
# The iterations, over all chains, that the default sampler is allowed for in a first attempt's run time.
_USUAL_ITERATIONS = 20_000


def _megabytes(files: Iterable[str]) -> float:
    """Files that do not exist yet count as nothing. Snakemake asks again once they do."""
    return sum(path.stat().st_size for path in map(Path, files) if path.exists()) / 1e6


def scaled(base: float, per_mb: float = 0) -> Callable[..., int]:
    """A resource that grows with the job's input files."""
    return lambda wildcards, input, attempt: ceil((base + per_mb * _megabytes(input)) * 2 ** (attempt - 1))


class Needs:
    """Snakemake passes `input` and `attempt` by those names."""

    def __init__(self, workflow: Any, studies: Studies) -> None:
        self.workflow, self.studies = workflow, studies
        self.fit_jobs = sum(
            len(studies.fit_files(study, task, model))
            for study, task in studies.tasks
            for model in studies.config.studies[study].tasks[task].models
        )

    def _fit_effort(self, wildcards: Wildcards, files: Iterable[str]) -> float:
        """The megabytes of trials that this job fits, times the length of its chains against the default's."""
        sampler = self.studies.study(wildcards).sampler
        is_fixed = sampler.method == "de"
        length = sampler.chains * (sampler.iterations or 0) / _USUAL_ITERATIONS if is_fixed else sampler.ess / 400
        return _megabytes(files) / len(self.studies.spec(wildcards).fit_units) * length

    def fit_threads(self, wildcards: Wildcards, input: Any) -> int:
        """An equal share of this machine's cores, or more for a large fit, but no more than it has chains."""
        workflow = self.workflow
        share = workflow.cores // self.fit_jobs if workflow.is_main_process and workflow.local_exec else 1
        wanted = max(share, int(self._fit_effort(wildcards, input) / _MB_PER_THREAD), 1)
        return min(wanted, self.studies.study(wildcards).sampler.chains)

    def fit_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        return ceil((15 + 5 * self._fit_effort(wildcards, input)) * 2 ** (attempt - 1))

    def batch_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        """A replicate is allowed ten seconds a model, and more as its trials and people grow."""
        settings = Arms(self.studies).settings(wildcards)
        people = settings["labels"].get("people", 0) * len(settings["spec"]["groups"])
        seconds = (10 + 50 * _megabytes(input.trials) + people) * max(len(settings["rivals"]), 1)
        return ceil((10 + (int(wildcards.last) - int(wildcards.first) + 1) * seconds / 60) * 2 ** (attempt - 1))
