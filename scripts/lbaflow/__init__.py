"""Hierarchical Linear Ballistic Accumulator models. docs/python.md describes these names.

Each is imported when it is first used, so that the command and the workflow start quickly.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    "logpdf": "observation.density",
    "InputError": "errors",
    "NotConvergedError": "errors",
    **dict.fromkeys(("fit", "simulate"), "api.fitting"),
    **dict.fromkeys(("with_log_likelihood", "with_predictions"), "api.pointwise"),
    **dict.fromkeys(("summary", "contrasts", "dic", "findings", "loo", "plot"), "api.results"),
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lbaflow' has no attribute {name!r}")
    return getattr(import_module(f"lbaflow.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
