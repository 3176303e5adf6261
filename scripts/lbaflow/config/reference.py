"""The reference page, made from the schema: python -m lbaflow.config.reference, in a clone."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from lbaflow.config.schema import Config

PAGE = Path("docs/config.md")
MADE_BY = "Made by `python -m lbaflow.config.reference`; edit the schema in scripts/lbaflow/config/, not this file."
INTRODUCTION = f"""\
# config.yaml

<!-- {MADE_BY} -->

Paths are relative to the folder that holds the file, and times are in seconds. An unknown key is refused. Levels and
labels keep their spelling, quoted or not. [The model](model.md) has the formulas and default priors, and
[trials](data.md) has examples of reading files. `lbaflow init` writes a whole config to start from.

The names of studies, tasks and models become folders, so they may hold letters, digits, spaces and `_ - + .`.
"""


def _nested(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _nested(argument)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return (
        ""
        if value is None or value == {} or isinstance(value, BaseModel)
        else f"`{json.dumps(value)}`".replace('"', "")
    )


def page() -> str:
    models, lines = [Config], [INTRODUCTION]
    for model in models:
        lines += [f"## {model.__name__}\n", f"{model.__doc__}\n", "| Key | Default | Meaning |", "|---|---|---|"]
        for name, field in model.model_fields.items():
            nested = list(dict.fromkeys(_nested(field.annotation)))
            models += [inner for inner in nested if inner not in models]  # type: ignore[misc]
            links = "".join(f" See [{inner.__name__}](#{inner.__name__.lower()})." for inner in nested)
            lines.append(f"| `{name}` | {_default(field)} | {field.description}{links} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
