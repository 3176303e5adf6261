"""The validated config of a run.

The files are read by our own loader and not through `configfile:`, since Snakemake's turns the levels 010 and `on`
into 8 and True, and would merge a user's studies with the examples.
"""

from collections.abc import Mapping
from typing import Any

from snakemake.utils import update_config

from lbaflow.config.load import parse_config, read_yaml
from lbaflow.config.schema import Config
from lbaflow.errors import InputError
from lbaflow.workflow.launch import is_module, refusals


@refusals()
def load_settings(workflow: Any, config: Mapping[str, Any]) -> Config:
    """`replicates` is a shorthand for the number of replicates in every power study."""
    stated = (dict(config) or read_yaml("config.yaml")) if is_module(workflow) else _stated(workflow)
    replicates = stated.pop("replicates", None)
    settings = parse_config(stated)
    if replicates is None:
        return settings
    with_power = [name for name, study in settings.studies.items() if study.power]
    if not with_power:
        raise InputError("replicates: no study has a `power` entry for it to change")
    resolved = settings.model_dump(mode="json")
    for name in with_power:
        resolved["studies"][name]["power"]["replicates"] = replicates
    return parse_config(resolved)


def _stated(workflow: Any) -> dict[str, Any]:
    """The folder's config.yaml, or any --configfile that has studies of its own; then what the command line adds."""
    layers = [read_yaml(path) for path in workflow.config_settings.configfiles]
    if not any("studies" in layer for layer in layers):
        layers.insert(0, read_yaml("config.yaml"))
    stated: dict[str, Any] = {}
    for layer in [*layers, dict(workflow.config_settings.config)]:
        update_config(stated, layer)
    return stated
