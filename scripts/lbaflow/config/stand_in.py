"""The recipe for simulated trials that stand in for real ones: `trials: {simulate: ...}`."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from lbaflow.config.reading import number_or_text
from lbaflow.families import DEFAULT_FAMILY
from lbaflow.settings import Settings
from lbaflow.spec.model import FamilyName
from lbaflow.spec.observation import Contaminants


class StatedPopulation(Settings):
    """The populations that simulated people are drawn from."""

    people_per_group: int = Field(ge=1, le=10_000)
    """How many people each group has."""
    location: dict[str, float | dict[str, float]]
    """Each parameter's location: one number for all groups, or one for each group."""
    scale: dict[str, Annotated[float, Field(gt=0)]]
    """Each parameter's scale, which the groups share."""


class Recipe(Settings):
    """How a task's trials are simulated. The task gives the choices, factors and drift convention."""

    family: FamilyName = DEFAULT_FAMILY
    """The model of a trial."""
    formulas: dict[str, Annotated[float | str, BeforeValidator(number_or_text)]] = Field(default_factory=dict)
    """The generating model, written like a fitted one. Editing a fitted model leaves the trials alone."""
    contaminants: Contaminants | None = None
    """The guesses among the simulated trials."""
    trials_per_cell: int = Field(ge=1, le=1_000_000)
    """Trials per person in each combination of the task's factors, before any exclusion."""
    people: dict[str, dict[str, Annotated[list[float], Field(min_length=1)]]] | None = None
    """Stated people: for each group (`all` if there are none) and parameter, a list with one value a person."""
    population: StatedPopulation | None = None
    """Populations to draw the people from, instead of `people`."""

    @model_validator(mode="after")
    def _has_one_source_of_people(self) -> Self:
        if (self.people is None) == (self.population is None):
            raise ValueError("give either people or population")
        for group, values in (self.people or {}).items():
            if len({len(column) for column in values.values()}) != 1:
                raise ValueError(f"people: {group}: every parameter needs one value for each person")
        return self


class StandIn(Settings):
    """Simulated trials in place of a file. Every output made from them is labelled as simulated."""

    simulate: Recipe
    """The recipe."""
