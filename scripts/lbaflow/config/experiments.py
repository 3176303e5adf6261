"""A study's simulation experiments, and their registry. An arm is one source of replicates, such as a hypothesis."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from lbaflow.config.names import Label
from lbaflow.settings import Positive, Settings

Replicates = Annotated[int, Field(ge=1, le=100_000)]

type Arms = dict[str, dict[str, Any]]


class Kind(NamedTuple):
    """What the workflow, the replicates and the report need to know of an experiment."""

    record: Literal["group_odds", "ranks", "estimates", "model_scores"]
    """The function of `experiments.records` that scores a replicate."""
    rows: str
    """The file of what each replicate found."""
    numbers: str
    """The file that summarises those."""
    tables: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()
    from_prior: bool = False
    pooled_arm: str | None = None
    """The arm, if any, whose people all come from one population that is fitted to everybody."""


class TaskExperiment(Settings):
    kind: ClassVar[Kind]

    task: Label
    """The task whose design is simulated."""
    replicates: Replicates
    batch_size: Replicates = 100
    """Replicates in one job. It changes no result."""

    def batches(self) -> list[tuple[int, int]]:
        """The first and last replicate of each, counted from 1."""
        firsts = range(1, self.replicates + 1, self.batch_size)
        return [(first, min(first + self.batch_size - 1, self.replicates)) for first in firsts]

    def arms(self, models: Sequence[str]) -> Arms:
        """Each arm's folder name, and the columns that name it in the results. `models` are the task's."""
        return {"prior" if self.kind.from_prior else "fitted": {}}

    def generating_model(self, arm: str) -> str:
        return arm

    @property
    def stated_population(self) -> dict[str, Any] | None:
        return None

    @property
    def uses_fits(self) -> bool:
        return not self.kind.from_prior and not self.stated_population

    @property
    def compares_groups(self) -> bool:
        return self.kind.record == "group_odds"

    @property
    def compares_models(self) -> bool:
        return self.kind.record == "model_scores"


class ModelExperiment(TaskExperiment):
    model: Label
    """The model that is simulated and refitted."""

    def generating_model(self, arm: str) -> str:
        return self.model


class Power(ModelExperiment):
    """False positives and power for the differences between groups."""

    kind = Kind("group_odds", "log_odds.csv", "rates.csv", ("densities", "rates_table"), ("log_odds",), pooled_arm="H0")

    replicates: Replicates = 100
    """Data sets per hypothesis."""

    def arms(self, models: Sequence[str]) -> Arms:
        return {hypothesis: {"hypothesis": hypothesis} for hypothesis in ("H0", "H1")}


class Planning(ModelExperiment):
    """Power curves over sample sizes, from a fitted pilot study or from stated population values."""

    kind = Kind("group_odds", "log_odds.csv", "power_curves.csv", ("smallest_designs",), ("power_curves",))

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

    def arms(self, models: Sequence[str]) -> Arms:
        return {f"{n}x{m}": {"people": n, "trials": m} for n in self.people for m in self.trials}

    @property
    def stated_population(self) -> dict[str, Any] | None:
        return self.model_dump(mode="json")["population"]


class Calibration(ModelExperiment):
    """Simulation-based calibration of the sampler on this model and design."""

    kind = Kind("ranks", "ranks.csv", "uniformity.csv", figures=("rank_ecdfs",), from_prior=True)

    replicates: Replicates = 200
    """Data sets drawn from the prior."""


class Recovery(ModelExperiment):
    """Parameter recovery at the fitted values."""

    kind = Kind("estimates", "estimates.csv", "recovery.csv", ("recovery_table",), ("recovery",))

    replicates: Replicates = 50
    """Data sets simulated from the fit."""


class ModelRecovery(TaskExperiment):
    """How often DIC picks the model that made the data."""

    kind = Kind("model_scores", "dic.csv", "picks.csv", ("model_recovery_table",))

    replicates: Replicates = 20
    """Data sets simulated from each model."""

    def arms(self, models: Sequence[str]) -> Arms:
        return {model: {"true_model": model} for model in models}


EXPERIMENTS: dict[str, type[TaskExperiment]] = {
    "power": Power,
    "planning": Planning,
    "calibration": Calibration,
    "recovery": Recovery,
    "model_recovery": ModelRecovery,
}
"""By the key of a study that asks for each, which is also its folder and its target."""
