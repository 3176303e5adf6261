"""Validation errors as short lines that name the key and say what to change."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from types import UnionType
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

MAX_PROBLEMS = 5
MAX_LISTED = 20
KEYS_WANTED = "must be keys with values, as in `key: value`"
PLAIN_WORDS = {
    "missing": "is missing",
    "model_type": KEYS_WANTED,
    "dict_type": KEYS_WANTED,
    "tuple_type": "must be a list, as in [a, b]",
    "float_parsing": "must be a number",
    "int_parsing": "must be a whole number",
    "bool_parsing": "must be true or false",
}


def listing(labels: Iterable[str], limit: int = MAX_LISTED) -> str:
    """Some of the labels, short enough for a message."""
    shown = [label[:40] or '""' for label in labels]
    return ", ".join(shown[:limit]) + (f" and {len(shown) - limit:,} more" if len(shown) > limit else "")


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest spelling, or nothing if none is close."""
    spellings = {name.casefold(): name for name in known}
    close = get_close_matches(wrong.casefold(), spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def describe(error: ValidationError, model: type[BaseModel]) -> str:
    problems = error.errors()
    # A misspelt key also makes the right one missing, and a bad item also makes its list too short.
    causes = [problem for problem in problems if problem["type"] == "extra_forbidden"] or problems
    lines: dict[tuple[str, ...], str] = {}
    for problem in sorted(causes, key=_is_wrong_shape):
        path, owner = _locate(problem["loc"], model)
        if not any(path == seen[: len(path)] for seen in lines):
            lines[path] = _line(path, _reason(problem, owner))
    return "\n".join(list(lines.values())[:MAX_PROBLEMS])


def _is_wrong_shape(problem: ErrorDetails) -> bool:
    """Where a key takes several shapes, the complaint of the shape that was meant says the most."""
    return problem["type"].endswith("_type") or (problem["type"] == "too_short" and problem["input"] != [])


def _line(path: tuple[str, ...], reason: str) -> str:
    where = ".".join(path)
    names_its_own_key = re.match(r"[a-z_0-9]+(\.[^:]+)?: ", reason)
    return f"{where}{'.' if names_its_own_key else ': '}{reason}" if where else reason


def _reason(problem: ErrorDetails, owner: type[BaseModel]) -> str:
    if problem["type"] == "extra_forbidden":
        hint = suggestion(str(problem["loc"][-1]), owner.model_fields)
        return f"unknown key.{hint or ' The keys here are ' + ', '.join(owner.model_fields)}"
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] == "too_short":
        return "must not be empty"
    if problem["type"] == "too_long":
        return f"takes at most {problem['ctx']['max_length']} items"
    reason = PLAIN_WORDS.get(problem["type"], problem["msg"].replace("Input should", "must"))
    return f"{reason}, not {problem['input'][:40]!r}" if isinstance(problem["input"], str) else reason


def _locate(location: tuple[int | str, ...], model: type[BaseModel]) -> tuple[tuple[str, ...], type[BaseModel]]:
    """The keys as the user wrote them, without pydantic's names for shapes, and the settings that hold the last."""
    path: list[str] = []
    owner = model
    shapes: list[Any] = [model]
    for step in location:
        models = [shape for shape in shapes if isinstance(shape, type) and issubclass(shape, BaseModel)]
        mappings = [shape for shape in shapes if get_origin(shape) is dict]
        if isinstance(step, int) and not mappings:
            path[-1] += f"[{step}]"
        elif step == "[key]":
            break
        elif len(shapes) > 1:
            shapes = [shape for shape in models if shape.__name__ in str(step)] or mappings
        elif models:
            owner = models[0]
            path.append(str(step))
            field = owner.model_fields.get(str(step))
            shapes = list(_shapes(field.annotation)) if field else []
        elif mappings:
            path.append(str(step))
            shapes = list(_shapes(get_args(mappings[0])[1]))
    return tuple(path), owner


def _shapes(annotation: Any) -> Iterator[Any]:
    """The alternatives of a type, without None."""
    if get_origin(annotation) is Annotated:
        yield from _shapes(get_args(annotation)[0])
    elif isinstance(annotation, UnionType):
        for alternative in get_args(annotation):
            yield from _shapes(alternative)
    elif annotation is not type(None):
        yield annotation
