"""What every group of settings is built on, and the priors, which both families and configs state."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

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
    """Whether values are cut to positive numbers: a choice for drifts only."""


class Prior(PriorChange):
    """With nothing left out."""

    location: tuple[float, Positive]
    scale: tuple[Positive, Positive]
    truncated: bool

    def stretched(self, factor: float) -> Prior:
        (mean, sd), (shape, rate) = self.location, self.scale
        return Prior(location=(mean * factor, sd * factor), scale=(shape, rate / factor), truncated=self.truncated)
