"""The settings that define a posterior, and those that say how to sample it. Imports no numerical library."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from lbaflow.errors import InputError

FAMILIES = ("A", "B", "vc", "ve", "t0", "sv")
DRIFTS = ("vc", "ve")
# With the drift's SD as the unit, multiplying every RT by a number multiplies these by it, and leaves the rest alone.
GROW_WITH_TIME = ("A", "B", "t0")
EVERYBODY = "all"
AUTO = "auto"
"""A limit of the RT window that is taken from the trials."""

Positive = Annotated[float, Field(gt=0)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class PriorChange(Settings):
    """The prior of one parameter's population. What is stated is in seconds; a key left out keeps its default."""

    location: tuple[float, Positive] | None = None
    """Mean and SD of the normal prior on the location."""
    scale: tuple[Positive, Positive] | None = None
    """Shape and rate of the gamma prior on the scale."""
    truncated: bool | None = None
    """Whether values are cut to positive numbers: a choice for vc and ve. Shifts never are, and the rest always."""


class Prior(PriorChange):
    """With nothing left out."""

    location: tuple[float, Positive]
    scale: tuple[Positive, Positive]
    truncated: bool

    def stretched(self, factor: float) -> Prior:
        (mean, sd), (shape, rate) = self.location, self.scale
        return Prior(location=(mean * factor, sd * factor), scale=(shape, rate / factor), truncated=self.truncated)


# At a time scale of 1.
DEFAULT_PRIORS = {
    "A": Prior(location=(1, 2), scale=(1, 1), truncated=True),
    "B": Prior(location=(1, 2), scale=(1, 1), truncated=True),
    "vc": Prior(location=(3, 3), scale=(1, 1), truncated=False),
    "ve": Prior(location=(1, 3), scale=(1, 1), truncated=False),
    "t0": Prior(location=(0.3, 0.3), scale=(1, 3), truncated=True),
    "sv": Prior(location=(1, 1), scale=(1, 2), truncated=True),
    "A_shift": Prior(location=(0, 1), scale=(1, 2), truncated=False),
    "B_shift": Prior(location=(0, 1), scale=(1, 2), truncated=False),
    "vc_shift": Prior(location=(0, 3), scale=(1, 1), truncated=False),
    "ve_shift": Prior(location=(0, 3), scale=(1, 1), truncated=False),
    "t0_shift": Prior(location=(0, 0.5), scale=(1, 3), truncated=False),
    "sv_shift": Prior(location=(0, 0.5), scale=(1, 3), truncated=False),
}


class Contaminants(Settings):
    """Guesses: a share of trials with a uniform RT and a random response."""

    rate: float = Field(default=0.01, ge=0, lt=1)
    """The share of trials that are guesses."""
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


class Sampler(Settings):
    """How a posterior is sampled."""

    method: Literal["auto", "de"] = "auto"
    """`auto` runs until it has converged. `de` is plain DE-MCMC of a fixed length."""
    chains: int = Field(default=4, ge=2, le=1000)
    """The number of chains. `de` needs at least 3, and has no default."""
    ess: int = Field(default=400, ge=100, le=100_000)
    """The bulk and tail effective sample size that every parameter must reach."""
    max_iterations: int = Field(default=100_000, ge=100)
    """`auto` only: the budget of iterations per chain, burn-in included."""
    iterations: int | None = Field(default=None, ge=4, le=10_000_000)
    """`de` only: the length of each chain, burn-in included."""
    burn_in: int | None = Field(default=None, ge=0)
    """`de` only: how many iterations are dropped."""

    @model_validator(mode="after")
    def _settings_can_work(self) -> Self:
        if self.method == "auto":
            if self.iterations is not None or self.burn_in is not None:
                raise ValueError("iterations and burn_in belong to `method: de`; the default sampler chooses its own")
        elif self.iterations is None or self.burn_in is None or "chains" not in self.model_fields_set:
            raise ValueError("`method: de` needs chains, iterations and burn_in")
        elif self.chains < 3:
            raise ValueError("chains must be at least 3 for `method: de`: each proposal uses two other chains")
        elif self.iterations - self.burn_in < 4:
            raise ValueError("burn_in must be at least 4 less than iterations, or no draws are left")
        return self


class ModelSpec(Settings):
    """All that defines a posterior besides the trials, which carry their own RT window."""

    formulas: dict[str, str | float] = {}
    by_group: tuple[str, ...] | None = None
    groups: tuple[str, ...] = (EVERYBODY,)
    group_sd: Literal["separate", "shared"] = "separate"
    priors: dict[str, PriorChange] = {}
    time_scale: Positive | None = 1
    """What stretches the default priors. None until it is taken from the trials."""
    choices: int = 2
    factors: dict[str, tuple[str, ...]] = {}
    contaminants: Contaminants | None = None
    positive_drift: bool = False
    renormalise: bool = True

    def formula(self, family: str) -> str | float:
        """A family that is not named has one value per person, except the drift SD, which is 1."""
        return self.formulas.get(family, 1.0 if family == "sv" else "1")

    def prior(self, name: str) -> Prior:
        default = DEFAULT_PRIORS[name].stretched((self.time_scale or 1) if name in GROW_WITH_TIME else 1)
        return default.model_copy(update=self.priors.get(name, PriorChange()).model_dump(exclude_none=True))

    def differs_by_group(self, family: str) -> bool:
        return self.by_group is None or family in self.by_group

    @property
    def fit_units(self) -> tuple[str, ...]:
        """The groups that are fitted one at a time, or `all` alone where they share anything."""
        free = [family for family in FAMILIES if isinstance(self.formula(family), str)]
        separate = self.group_sd == "separate" and all(map(self.differs_by_group, free))
        return self.groups if separate else (EVERYBODY,)
