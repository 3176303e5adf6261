# What the experiments' rules look up in the config. An arm is one source of replicates, such as a hypothesis.

from lbaflow.spec.sampler import Sampler

EXPERIMENT = "results/{study}/{experiment}"
WILDCARDS |= {"experiment": any_of(EXPERIMENT_FILES), "arm": "[^/]+"} | dict.fromkeys(
    ("first", "last", "number"), r"[1-9]\d*"
)


def experiment_of(study, experiment):
    with refusals():
        if study not in studies_with(experiment):
            raise InputError(f"the study {study} has no `{experiment}` entry in its config")
    return getattr(SETTINGS.studies[study], experiment)


def arms(study, experiment):
    """Each arm's folder name, and the columns that name it in the results."""
    entry = experiment_of(study, experiment)
    if experiment == "power":
        return {hypothesis: {"hypothesis": hypothesis} for hypothesis in ("H0", "H1")}
    if experiment == "planning":
        return {f"{n}x{m}": {"people": n, "trials": m} for n in entry.people for m in entry.trials}
    if experiment == "model_recovery":
        return {model: {"true_model": model} for model in SETTINGS.studies[study].tasks[entry.task].models}
    return {"prior" if experiment == "calibration" else "fitted": {}}


def generating_model(study, experiment, arm):
    with refusals():
        if arm not in arms(study, experiment):
            raise InputError(f"{study}/{experiment} has no {arm}; it has {', '.join(arms(study, experiment))}")
    return arm if experiment == "model_recovery" else experiment_of(study, experiment).model


def uses_fits(study, experiment):
    return experiment != "calibration" and not getattr(experiment_of(study, experiment), "population", None)


def arm_inputs(wildcards):
    study, experiment, arm = wildcards.study, wildcards.experiment, wildcards.arm
    task, model = experiment_of(study, experiment).task, generating_model(study, experiment, arm)
    fits = fit_files(study, task, model) if uses_fits(study, experiment) else []
    return {
        "trials": [f"results/{study}/{task}/trials.csv"] if (study, task) in TASKS else [],
        "fits": [f"results/{study}/power/null.nc"] if (experiment, arm) == ("power", "H0") else fits,
    }


def converging_sampler(study):
    """Power needs converged fits, which a fixed-length run does not give."""
    return study.sampler if study.sampler.method == "auto" else Sampler(ess=study.sampler.ess)


def arm_settings(wildcards):
    """The number of replicates is not among them, so raising it keeps the batches that are finished."""
    name, experiment, study = wildcards.study, wildcards.experiment, study_of(wildcards)
    entry = experiment_of(name, experiment)
    task = study.tasks[entry.task]
    rivals = task.models if experiment == "model_recovery" else ()
    return {
        "experiment": experiment,
        "spec": plain(study.spec(entry.task, generating_model(name, experiment, wildcards.arm))),
        "labels": arms(name, experiment)[wildcards.arm],
        "seed": SETTINGS.seed,
        "sampler": plain(converging_sampler(study) if experiment in ("power", "planning") else study.sampler),
        "group_value": study.group_value,
        "rivals": {model: plain(study.spec(entry.task, model)) for model in rivals},
        "population": plain(entry).get("population"),
        "window": plain(task)["rt_window"] if task.trials is None else [None, None],
    }


def null_spec(wildcards):
    entry = experiment_of(wildcards.study, "power")
    return plain(study_of(wildcards).spec(entry.task, entry.model))


def batch_files(study, experiment):
    return [
        f"results/{study}/{experiment}/batches/{arm}/{first}-{last}.csv"
        for arm in arms(study, experiment)
        for first, last in experiment_of(study, experiment).batches()
    ]


def batch_minutes(wildcards, input, attempt):
    """A replicate is allowed ten seconds a model, and more as its trials and people grow."""
    settings = arm_settings(wildcards)
    people = settings["labels"].get("people", 0) * len(settings["spec"]["groups"])
    seconds = (10 + 50 * megabytes(input.trials) + people) * max(len(settings["rivals"]), 1)
    return ceil((10 + (int(wildcards.last) - int(wildcards.first) + 1) * seconds / 60) * 2 ** (attempt - 1))


def source_results(study, experiment):
    """Of the real fits that an experiment starts from."""
    task = experiment_of(study, experiment).task
    models = {generating_model(study, experiment, arm) for arm in arms(study, experiment)}
    return [f"results/{study}/{task}/{model}/model_results.json" for model in sorted(models) if uses_fits(study, experiment)]
