"""The part of the methods text that says which simulation studies were run."""

from collections.abc import Iterator

from lbaflow.config.experiments import ModelExperiment
from lbaflow.config.schema import Study
from lbaflow.report import wording


def describe_experiments(study: Study) -> Iterator[str]:
    if power := study.power:
        yield (
            f"The power study of {_subject(power)} simulated {power.replicates:,} data sets from posterior draws of "
            "one population fitted to everybody, and as many from draws of each group's own, with the real trial "
            "counts. Each was fitted until the groups' values had converged, and the log odds of their differences "
            "were recorded."
        )
    if plan := study.planning:
        source = "populations stated in the config" if plan.population else "posterior draws of the fitted populations"
        yield (
            f"To plan a study, {plan.replicates:,} data sets of {_subject(plan)} were simulated from {source} and "
            f"refitted, for each design of {' or '.join(map(str, plan.people))} people a group and "
            f"{' or '.join(map(str, plan.trials))} trials a condition. The goal was {plan.power:.0%} power at odds of "
            f"{plan.odds:g} to 1, for {wording.whole(plan.parameters or ['every measure'])}."
        )
    if calibration := study.calibration:
        yield (
            f"The sampler was checked by simulation-based calibration of {_subject(calibration)}, on "
            f"{calibration.replicates:,} data sets drawn from the prior."
        )
    if recovery := study.recovery:
        yield (
            f"Parameter recovery refitted {_subject(recovery)} to {recovery.replicates:,} data sets simulated from "
            "posterior draws of its populations."
        )
    if rivals := study.model_recovery:
        yield (
            f"Model recovery simulated {rivals.replicates:,} data sets from each fitted model of task {rivals.task}, "
            "and compared all of its models on each by DIC."
        )


def _subject(experiment: ModelExperiment) -> str:
    return f"the model {experiment.model} (task {experiment.task})"
