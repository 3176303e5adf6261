"""Moving aside the results that a run would otherwise overwrite for good, or leave to pass for current ones."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lbaflow.config.experiments import EXPERIMENTS
from lbaflow.config.names import SUPERSEDED, file_stem
from lbaflow.config.schema import Config, Study
from lbaflow.workflow.provenance import RESULTS

# A folder that holds none of these is the user's own, and is left alone.
_OURS = ("*.nc", ".*.checkpoint", "exclusions.csv", "simulated_truth.csv", "sections.json", "batches")


def set_aside(dag: Any, config: Config) -> Path | None:
    """Returns where they went, if any did."""
    current = {Path(output) for job in dag.jobs for output in job.output}
    paths = [*(path for path in _left_the_config(config) if path not in current), *_about_to_be_lost(dag)]
    folder = RESULTS / SUPERSEDED / time.strftime("%Y-%m-%d %H.%M.%S")
    while folder.exists():
        folder = folder.with_name(f"{folder.name}+")
    for path in paths:
        destination = folder / path.relative_to(RESULTS)
        destination.parent.mkdir(parents=True, exist_ok=True)
        path.rename(destination)
    return folder if paths else None


def _about_to_be_lost(dag: Any) -> list[Path]:
    """Batches of replicates, which may be hours of work; what other code made; and all that was made from either."""
    due = set(dag.needrun_jobs())

    def is_precious(job: Any, output: Any) -> bool:
        record, code = dag.workflow.persistence.metadata(output), job.params.get("code")
        return job.rule.name == "refit_batch" or not record or bool(code and repr(code) not in record.params)

    first = [job for job in due if any(Path(own).exists() and is_precious(job, own) for own in job.output)]
    jobs = due.intersection(dag.bfs(dag.depending, *first))
    return [path for job in jobs for path in map(Path, job.output) if path.exists()]


def _left_the_config(config: Config) -> Iterator[Path]:
    yield from _others(RESULTS, [*config.studies, SUPERSEDED, "logs"])
    for name, study in config.studies.items():
        yield from _left_the_study(RESULTS / name, study)


def _left_the_study(folder: Path, study: Study) -> Iterator[Path]:
    tasks = {name: task for name, task in study.tasks.items() if task.trials is not None}
    yield from _others(folder, [*tasks, *(name for name in EXPERIMENTS if getattr(study, name))])
    for pattern in ["loo.*", "loo_table.*"] * (not study.loo) + ["published_*"] * (not study.published):
        yield from filter(Path.is_file, folder.glob(pattern))
    for name, task in tasks.items():
        yield from _others(folder / name, task.models)
        yield from (folder / name).glob("simulated_tr*.csv") if task.sources else ()
        for model in task.models:
            units = map(file_stem, study.spec(name, model).fit_units)
            yield from set((folder / name / model).glob("*.nc")) - {
                folder / name / model / f"{unit}.nc" for unit in units
            }


def _others(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    """Comparing the folders themselves, since a disk may ignore case or spell accents in its own way."""
    known = [folder / name for name in names if (folder / name).exists()]
    for other in folder.glob("*/"):
        if not any(map(other.samefile, known)) and any(any(other.rglob(pattern)) for pattern in _OURS):
            yield other
