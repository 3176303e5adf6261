"""A study's simulation experiments: power, planning, calibration and recovery."""

from typing import Annotated

from pydantic import Field

from lbaflow.config.names import Label
from lbaflow.settings import Positive, Settings

Replicates = Annotated[int, Field(ge=1, le=100_000)]


class TaskExperiment(Settings):
    task: Label
    """The task whose design is simulated."""
    replicates: Replicates
    batch_size: Replicates = 100
    """Replicates in one job. It changes no result."""

    def batches(self) -> list[tuple[int, int]]:
        """The first and last replicate of each, counted from 1."""
        firsts = range(1, self.replicates + 1, self.batch_size)
        return [(first, min(first + self.batch_size - 1, self.replicates)) for first in firsts]


class ModelExperiment(TaskExperiment):
    model: Label
    """The model that is simulated and refitted."""


class Power(ModelExperiment):
    """False positives and power for the differences between groups."""

    replicates: Replicates = 100
    """Data sets per hypothesis."""


class Planning(ModelExperiment):
    """Power curves over sample sizes, from a fitted pilot study or from stated population values."""

    people: tuple[Annotated[int, Field(ge=2, le=1000)], ...] = Field(min_length=1)
    """The numbers of people per group to try."""
    trials: tuple[Annotated[int, Field(ge=1, le=100_000)], ...] = Field(min_length=1)
    """The numbers of trials per cell to try."""
    replicates: Replicates = 100
    """Data sets per design."""
    power: float = Field(default=0.8, gt=0, lt=1)
    """The power wanted."""
    odds: float = Field(default=10, gt=1)
    """The odds that count as finding a difference."""
    parameters: tuple[Label, ...] | None = None
    """The parameters or derived measures to plan for. Without it, all."""
    population: dict[Label, dict[Label, tuple[float, Positive]]] | None = None
    """Stated values, as `{group: {parameter: [location, scale]}}`. With these the task needs no `trials`."""


class Calibration(ModelExperiment):
    """Simulation-based calibration of the sampler on this model and design."""

    replicates: Replicates = 200
    """Data sets drawn from the prior."""


class Recovery(ModelExperiment):
    """Parameter recovery at the fitted values."""

    replicates: Replicates = 50
    """Data sets simulated from the fit."""


class ModelRecovery(TaskExperiment):
    """How often DIC picks the model that made the data."""

    replicates: Replicates = 20
    """Data sets simulated from each model."""
