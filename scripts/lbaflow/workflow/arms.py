"""What the experiments' rules look up in the config. All that is particular to one is in `config.experiments`."""

from typing import Any

from lbaflow.config.experiments import TaskExperiment
from lbaflow.config.schema import Study
from lbaflow.spec.sampler import Sampler
from lbaflow.workflow.launch import refuse
from lbaflow.workflow.studies import Studies, Wildcards, plain


class Arms:
    def __init__(self, studies: Studies) -> None:
        self.studies = studies

    def entry(self, study: str, experiment: str) -> TaskExperiment:
        if study not in self.studies.having(experiment):
            refuse(f"the study {study} has no `{experiment}` entry in its config")
        return getattr(self.studies.config.studies[study], experiment)

    def _labels(self, study: str, experiment: str) -> dict[str, dict[str, Any]]:
        entry = self.entry(study, experiment)
        return entry.arms(list(self.studies.config.studies[study].tasks[entry.task].models))

    def _generating_model(self, study: str, experiment: str, arm: str) -> str:
        if arm not in (arms := self._labels(study, experiment)):
            refuse(f"{study}/{experiment} has no {arm}; it has {', '.join(arms)}")
        return self.entry(study, experiment).generating_model(arm)

    def inputs(self, wildcards: Wildcards) -> dict[str, list[str]]:
        study, experiment, arm = wildcards.study, wildcards.experiment, wildcards.arm
        entry, model = self.entry(study, experiment), self._generating_model(study, experiment, arm)
        fits = self.studies.fit_files(study, entry.task, model) if entry.uses_fits else []
        return {
            "trials": [self.trials(wildcards)] if (study, entry.task) in self.studies.tasks else [],
            "fits": [f"results/{study}/{experiment}/null.nc"] if arm == entry.kind.pooled_arm else fits,
        }

    def trials(self, wildcards: Wildcards) -> str:
        return f"results/{wildcards.study}/{self.entry(wildcards.study, wildcards.experiment).task}/trials.csv"

    def settings(self, wildcards: Wildcards) -> dict[str, Any]:
        """The number of replicates is not among them, so raising it keeps the batches that are finished."""
        name, experiment, study = wildcards.study, wildcards.experiment, self.studies.study(wildcards)
        entry = self.entry(name, experiment)
        task = study.tasks[entry.task]
        return {
            "experiment": experiment,
            "spec": plain(study.spec(entry.task, self._generating_model(name, experiment, wildcards.arm))),
            "labels": self._labels(name, experiment)[wildcards.arm],
            "seed": self.studies.config.seed,
            "sampler": plain(_converging(study) if entry.compares_groups else study.sampler),
            "group_value": study.group_value,
            "rivals": {model: plain(study.spec(entry.task, model)) for model in task.models if entry.compares_models},
            "population": entry.stated_population,
            "window": plain(task)["rt_window"] if task.trials is None else [None, None],
        }

    def null_spec(self, wildcards: Wildcards) -> dict[str, Any]:
        entry = self.entry(wildcards.study, wildcards.experiment)
        model = self._generating_model(wildcards.study, wildcards.experiment, entry.kind.pooled_arm or "null.nc")
        return plain(self.studies.study(wildcards).spec(entry.task, model))

    def null_sampler(self, wildcards: Wildcards) -> dict[str, Any]:
        return plain(_converging(self.studies.study(wildcards)))

    def is_simulated(self, wildcards: Wildcards) -> bool:
        return self.studies.study(wildcards).tasks[self.entry(wildcards.study, wildcards.experiment).task].is_simulated

    def batch_files(self, study: str, experiment: str) -> list[str]:
        return [
            f"results/{study}/{experiment}/batches/{arm}/{first}-{last}.csv"
            for arm in self._labels(study, experiment)
            for first, last in self.entry(study, experiment).batches()
        ]

    def source_results(self, study: str, experiment: str) -> list[str]:
        """Of the real fits that an experiment starts from."""
        entry = self.entry(study, experiment)
        models = sorted({entry.generating_model(arm) for arm in self._labels(study, experiment) if entry.uses_fits})
        return [f"results/{study}/{entry.task}/{model}/model_results.json" for model in models]


def _converging(study: Study) -> Sampler:
    """Odds need converged fits, which a fixed-length run does not give."""
    return study.sampler if study.sampler.method == "auto" else Sampler(ess=study.sampler.ess)
