"""Guesses and omissions, which lie above every family; and the parameters that they bring where they are fitted."""

import math
from typing import Annotated, Final, Literal, Self

from pydantic import Field, model_validator

from lbaflow.errors import InputError
from lbaflow.families.declaration import Declaration, Measure
from lbaflow.settings import Positive, Prior, Settings

FITTED: Final = "fitted"

Rate = Annotated[float, Field(ge=0, lt=1)] | Literal["fitted"]
TimeOuts = Literal["censored", "excluded"]

# About 1%, and seldom over 20%. The scale's prior keeps clear of zero, since few trials bear on it.
_RARE = Prior(location=(-4.5, 1.5), scale=(4, 5), truncated=False)
_SHIFT = Prior(location=(0, 1), scale=(4, 8), truncated=False)
GUESS = Declaration("logit_guess", "the share of guesses, as a logit", "logit", _RARE, _SHIFT)
OMISSION = Declaration("logit_omission", "the share of lapses with no response, as a logit", "logit", _RARE, _SHIFT)


def as_share(logit: Declaration) -> Measure:
    name, meaning = logit.name.removeprefix("logit_"), logit.meaning.removesuffix(", as a logit")
    return Measure(name, meaning, (logit.name,), lambda value: 1 / (1 + math.e**-value))


class Contaminants(Settings):
    """Guesses: a share of trials with a uniform RT and a random response."""

    rate: Rate = FITTED
    """The share of trials that are guesses. `fitted` gives each person their own, the parameter `logit_guess`."""
    rt: tuple[Annotated[float, Field(ge=0)], Positive] | None = None
    """The range of their RTs, in seconds. Without it, from 0 to the slowest RT that is not far beyond the others."""

    @model_validator(mode="after")
    def _range_is_ordered(self) -> Self:
        if self.rt and self.rt[0] >= self.rt[1]:
            raise ValueError("rt must be [low, high] with low below high")
        return self

    @property
    def range(self) -> tuple[float, float]:
        if self.rt is None:
            raise InputError("contaminants.rt: is needed here, as in [0, 2]")
        return self.rt
