"""What a family says of itself. The rest of the package reads this, and names no parameter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from lbaflow.settings import Prior

type Role = Literal["start", "threshold", "drift", "non_decision", "error_speed"]
"""What a parameter does, for code that must know: starts and jumps, drafted models and advice."""


@dataclass(frozen=True)
class Declaration:
    name: str
    meaning: str
    """In plain words."""
    support: Literal["positive", "real", "logit"]
    """Shifts are log ratios of a positive parameter, and add to any other."""
    prior: Prior
    """At a time scale of 1."""
    shift_prior: Prior
    scales_with_time: bool = False
    """Whether multiplying every RT by a number multiplies this by it."""
    role: Role | None = None
    default: str | float = "1"
    """Its formula in a model that does not name it."""
    may_be_zero: bool = True

    @property
    def is_positive(self) -> bool:
        return self.support == "positive"


@dataclass(frozen=True)
class Measure:
    """A function of some parameters, which is compared between groups and conditions as they are."""

    name: str
    meaning: str
    parts: tuple[str, ...]
    value: Callable[..., Any]
    """Of arrays of the parts, in that order."""


@dataclass(frozen=True)
class Family:
    """Its numerical side is the module `implementation` of its folder: see `families.interface`."""

    name: str
    """In a config, and of its folder."""
    title: str
    parameters: tuple[Declaration, ...]
    measures: tuple[Measure, ...]
    findings: Mapping[str, str]
    """The measures or parameters that findings are about, each with its name in a sentence. No two share a part."""
    describe: Callable[[int, bool], str]
    """For the methods text, given the number of choices and `positive_drift`."""
    reference: str
    not_all_zero: tuple[str, ...] = ()
    """Parameters of which one at least must be above zero."""

    def example(self, formula: str) -> str:
        """Of a model, for a message."""
        return f'{{"{self.named("threshold")[0]}": "{formula}"}}'

    def named(self, *roles: Role) -> list[str]:
        return [parameter.name for parameter in self.parameters if parameter.role in roles]
