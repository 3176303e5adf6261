"""Simulates a task's stand-in trials from its recipe."""

from lbaflow.steps import step

with step(globals()) as job:
    from lbaflow.config.stand_in import Recipe
    from lbaflow.csv_files import write_csv
    from lbaflow.stand_in import make_stand_in

    settings = job.params.settings
    recipe = Recipe(**settings["recipe"])
    trials, truth = make_stand_in(recipe, job.wildcards.task, job.params.seed, **settings["design"])
    write_csv(trials, job.output.trials)
    write_csv(truth, job.output.truth)
