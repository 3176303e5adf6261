"""Reading config.yaml."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from lbaflow.config.messages import describe
from lbaflow.config.schema import Config
from lbaflow.errors import InputError


class _SpellingLoader(yaml.SafeLoader):
    """Leaves every scalar but null as text, so that 0.10, 010 and `no` keep their spelling. The schema converts."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="put a value with braces in quotes", problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} appears twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


for _kind in ("bool", "int", "float", "timestamp", "value"):
    _SpellingLoader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)


def read_yaml(path: str | Path) -> dict[str, Any]:
    try:
        content = yaml.load(Path(path).read_bytes(), _SpellingLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. `lbaflow init FILES` writes a config.yaml") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{path}{line}: {error.problem}. Indent with spaces, and quote a value that starts with * or {{"
            if error.context
            else f"{path}{line}: {error.problem}"
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path}: is not UTF-8 text; save it as that") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: holds no settings; it needs at least `studies:`")
    return content


def validate[Validated: BaseModel](model: type[Validated], settings: Mapping[str, Any]) -> Validated:
    """Any part of the schema from plain values. Raises InputError, naming the key."""
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        raise InputError(describe(error, model)) from None


def parse_config(settings: Mapping[str, Any]) -> Config:
    return validate(Config, settings)


def load_config(path: str | Path) -> Config:
    settings = read_yaml(path)
    try:
        return parse_config(settings)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
