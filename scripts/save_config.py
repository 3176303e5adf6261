"""Saves the config that was really used, defaults and command-line changes included."""

from lbaflow.steps import step

with step(globals()) as job:
    import yaml

    from lbaflow.files import atomic

    with atomic(job.output.config) as partial:
        text = yaml.safe_dump(job.params.settings, sort_keys=False, allow_unicode=True, default_flow_style=None)
        partial.write_text(text, encoding="utf-8")
