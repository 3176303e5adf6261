"""Saves the config that was really used, defaults and command-line changes included."""

from lbaflow.steps import step

with step(globals()) as job:
    import yaml

    from lbaflow.files import atomic
    from lbaflow.trials.store import read_trials
    from lbaflow.trials.used_config import used_config

    rts = {task: read_trials(path)["rt"] for task, path in zip(job.params.tasks, job.input.trials, strict=True)}
    with atomic(job.output.config) as partial:
        settings = used_config(job.params.settings, rts)
        text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, default_flow_style=None)
        partial.write_text(text, encoding="utf-8")
