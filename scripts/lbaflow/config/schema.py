"""The whole of config.yaml: studies, each with its groups, priors, sampler and tasks."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from lbaflow.config.experiments import (
    EXPERIMENTS,
    Calibration,
    ModelExperiment,
    ModelRecovery,
    Planning,
    Power,
    Recovery,
)
from lbaflow.config.names import OUTPUT_FOLDERS, GroupName, Label, StudyName, check_distinct_paths, folder_name
from lbaflow.config.published import Published
from lbaflow.config.stand_in import Recipe
from lbaflow.config.task import Task
from lbaflow.errors import InputError
from lbaflow.settings import PriorChange, Settings
from lbaflow.spec.formula import ACCUMULATOR, check_formulas, terms
from lbaflow.spec.model import AUTO, DECLARED, EVERYBODY, SHIFT, ModelSpec
from lbaflow.spec.sampler import Sampler

MAX_GROUPS = 50
LONGEST_NON_DECISION = 20

TaskName = Annotated[Label, AfterValidator(folder_name(*OUTPUT_FOLDERS, "loo", *EXPERIMENTS))]


def _may_have(spec: ModelSpec, stem: str, levels: str) -> bool:
    """Whether a formula makes a parameter of that name. Responses' labels are not known yet, so any may be one."""
    key = stem.removesuffix(SHIFT)
    own = terms(spec.formula(key)) if key in spec.declared else []
    for term in own[1:] if stem.endswith(SHIFT) else own[:1]:
        options = [
            ".+" if name == ACCUMULATOR else "|".join(map(re.escape, spec.factors.get(name, ()))) for name in term
        ]
        if term and re.fullmatch(",".join(f"({option})" for option in options) + r"\]", levels):
            return not (
                stem.endswith(SHIFT) and levels == ",".join(spec.factors.get(name, ("",))[0] for name in term) + "]"
            )
    return False


class Study(Settings):
    """People in groups, who did one or more tasks."""

    title: str | None = None
    """The study's heading in the report."""
    groups: tuple[GroupName, ...] = Field(default=(EVERYBODY,), min_length=1, max_length=MAX_GROUPS)
    """The groups, in order. Rows of other groups are left out, and counted. Without it everybody is one group."""
    group_sd: Literal["separate", "shared"] = "separate"
    """Whether each group has its own scales."""
    group_value: Literal["mean", "location"] = "mean"
    """What stands for a group in contrasts: its population's mean, or its location."""
    odds_labels: bool = False
    """Names odds as some papers do: positive above 3, substantial above 10, strong above 30, and so on."""
    priors: dict[str, PriorChange] = {}
    """Changes to the default priors, by parameter. A name with levels, as in the tables, changes that one alone."""
    sampler: Sampler = Sampler()
    """How each posterior is sampled."""
    positive_drift: bool = False
    """Truncates each trial's drifts at zero, as rtdists and EMC2 do."""
    renormalise: bool = True
    """Divides the likelihood by the probability of responding inside `rt_window`."""
    tasks: dict[TaskName, Task] = Field(min_length=1)
    """The tasks, by name."""
    loo: bool = False
    """Adds PSIS-LOO beside DIC."""
    power: Power | None = None
    """A power study. It needs two or more groups."""
    planning: Planning | None = None
    """Sample-size planning. It needs two or more groups."""
    calibration: Calibration | None = None
    """A check of the sampler."""
    recovery: Recovery | None = None
    """A check that the design can recover the parameters."""
    model_recovery: ModelRecovery | None = None
    """A check that the design can tell the models apart."""
    published: Published | None = None
    """Published results to show beside ours."""

    def spec(self, task: str, model: str) -> ModelSpec:
        settings = self.tasks[task]
        omissions, time_outs = settings.omissions, settings.time_outs
        return ModelSpec(
            family=settings.models[model].family,
            time_outs=time_outs,
            omissions=None if omissions == AUTO != time_outs else omissions,
            formulas=settings.models[model].formulas,
            by_group=settings.models[model].by_group,
            groups=self.groups,
            group_sd=self.group_sd,
            priors=self.priors,
            time_scale=settings.time_scale,
            choices=settings.choices,
            factors=settings.factors,
            contaminants=settings.contaminants,
            positive_drift=self.positive_drift if settings.positive_drift is None else settings.positive_drift,
            renormalise=self.renormalise if settings.renormalise is None else settings.renormalise,
        )

    @field_validator("groups", mode="before")
    @classmethod
    def _none_is_everybody(cls, groups: Any) -> Any:
        return (EVERYBODY,) if groups is None else groups

    @field_validator("groups", "tasks")
    @classmethod
    def _names_have_own_paths(cls, names: Any) -> Any:
        check_distinct_paths(names)
        return names

    @field_validator("groups")
    @classmethod
    def _all_means_everybody(cls, groups: tuple[str, ...]) -> tuple[str, ...]:
        if groups != (EVERYBODY,) and EVERYBODY in map(str.casefold, groups):
            raise ValueError("`all` is reserved for everybody; rename that group with `relabel: {group: {all: NEW}}`")
        return groups

    @model_validator(mode="after")
    def _priors_can_apply(self) -> Self:
        specs = [self.spec(name, model) for name, task in self.tasks.items() for model in task.models]
        for name, change in self.priors.items():
            stem, bracket, inside = name.partition("[")
            if (declared := DECLARED.get(stem.removesuffix(SHIFT))) is None:
                raise ValueError(f"priors.{name}: not a parameter; they are {', '.join(DECLARED)}, and their shifts")
            if bracket and not any(_may_have(spec, stem, inside) for spec in specs):
                raise ValueError(
                    f"priors.{name}: no model has this parameter. With a formula `FACTOR` it is "
                    f"{stem.removesuffix(SHIFT)}[LEVEL], and with `1 + FACTOR` it is "
                    f"{stem.removesuffix(SHIFT)}{SHIFT}[LEVEL]; case matters"
                )
            if declared.role == "non_decision" and change.location and change.location[0] > LONGEST_NON_DECISION:
                raise ValueError(f"priors.{name}.location: is in seconds, whatever rt_unit is, such as [0.3, 0.3]")
            always = declared.is_positive and not stem.endswith(SHIFT)
            if (declared.role != "drift" or stem.endswith(SHIFT)) and change.truncated not in (None, always):
                raise ValueError(f"priors.{name}.truncated: {name} is {'always' if always else 'never'} truncated")
        return self

    @model_validator(mode="after")
    def _models_can_be_fitted(self) -> Self:
        for name, task in self.tasks.items():
            planned = self.planning is not None and self.planning.task == name and self.planning.population
            if task.trials is None and not planned:
                raise ValueError(f"tasks.{name}.trials: is missing; give a file, a glob or a URL")
            for model in task.models:
                try:
                    check_formulas(self.spec(name, model))
                except InputError as error:
                    raise ValueError(f"tasks.{name}.models.{model}: {error}") from None
        return self

    @model_validator(mode="after")
    def _experiments_can_run(self) -> Self:
        for key in EXPERIMENTS:
            if (experiment := getattr(self, key)) is None:
                continue
            if (task := self.tasks.get(experiment.task)) is None:
                raise ValueError(f"{key}.task: {experiment.task!r} is not a task; they are {', '.join(self.tasks)}")
            if isinstance(experiment, ModelExperiment) and experiment.model not in task.models:
                raise ValueError(f"{key}.model: {experiment.model!r} is not a model; they are {', '.join(task.models)}")
            if task.trials is None and not experiment.stated_population:
                raise ValueError(f"{key}.task: {experiment.task} has no trials")
            if experiment.compares_groups and len(self.groups) < 2:
                raise ValueError(f"{key}: compares groups, so the study needs two or more `groups`")
            if experiment.compares_models and len(task.models) < 2:
                raise ValueError(f"{key}: compares models, so {experiment.task} needs two or more")
        return self


class Config(Settings):
    """The top level of config.yaml."""

    seed: int = Field(default=1, ge=0, lt=2**63)
    """The same seed gives the same results."""
    studies: dict[StudyName, Study] = Field(min_length=1)
    """The studies, by name."""
    stand_ins: dict[str, Recipe] = {}
    """A place for recipes of simulated trials, which tasks use by YAML alias."""

    @field_validator("studies")
    @classmethod
    def _studies_have_own_folders(cls, studies: dict[str, Study]) -> dict[str, Study]:
        check_distinct_paths(studies)
        return studies
