"""One task: where its trials are, how they are read, and the models that are fitted to them."""

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, create_model, field_validator, model_validator

from lbaflow.config.names import Labels, ModelName, check_distinct_paths
from lbaflow.config.reading import FREE, LONGEST_TYPICAL_RT, Reading, number_or_text
from lbaflow.config.stand_in import StandIn
from lbaflow.families import DEFAULT_FAMILY
from lbaflow.families.declaration import Declaration
from lbaflow.settings import Positive, Settings
from lbaflow.spec.model import AUTO, DECLARED, FamilyName
from lbaflow.spec.observation import Contaminants, Rate


def _formula(value: Any) -> Any:
    if value is None or isinstance(value, bool | list | dict):
        raise ValueError("must be a formula such as `a`, `a:b` or `1 + a`, a number, or `free`")
    return number_or_text(value)


Formula = Annotated[float | str, BeforeValidator(_formula)]


class ModelKeys(Settings):
    family: FamilyName = DEFAULT_FAMILY
    """The model of a trial."""
    by_group: tuple[str, ...] | None = None
    """The parameters whose locations differ by group. Without it, all do. Rates of guesses and omissions always do."""

    @model_validator(mode="before")
    @classmethod
    def _empty_is_the_baseline(cls, value: Any) -> Any:
        return {} if value is None else value

    @property
    def formulas(self) -> dict[str, str | float]:
        """Those that are not the default, in the model language, which writes `free` as the formula 1."""
        given = self.model_dump(include=set(DECLARED), exclude_defaults=True)
        return {key: "1" if formula == FREE else formula for key, formula in given.items()}


def _key(declared: Declaration) -> Any:
    meaning = f"{declared.meaning[0].upper()}{declared.meaning[1:]}."
    return Formula, Field(default=FREE if declared.default == "1" else declared.default, description=meaning)


if TYPE_CHECKING:
    Model = ModelKeys
else:
    Model = create_model(
        "Model",
        __base__=ModelKeys,
        __doc__="A formula for each parameter. A number fixes it, even in quotes; `free` gives each person one value.",
        **{name: _key(declared) for name, declared in DECLARED.items()},
    )


class Task(Reading):
    """A set of trials, and the models that are compared on them."""

    trials: StandIn | Labels | None = None
    """A file, a glob, a URL or a list of them; or a recipe for simulated trials."""
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-fA-F]{64}$")
    """The checksum that the download must have, where `trials` is one URL."""
    simulated: bool = False
    """Labels every table and figure as simulated. A recipe in `trials` always does."""
    contaminants: Contaminants | None = Contaminants()
    """Guesses. Unless stated, each person's rate is fitted. `null` means none."""
    omissions: Rate | Literal["auto"] | None = AUTO
    """The share of trials that are lapses with no response. `auto` fits it where `time_outs: auto` censors."""
    time_scale: Positive | None = None
    """Multiplies the default priors of what grows with time. Without it, the median RT divided by 0.6 s."""
    positive_drift: bool | None = None
    """Overrides the study's setting."""
    renormalise: bool | None = None
    """Overrides the study's setting."""
    models: dict[ModelName, Model] = Field(min_length=1)
    """The models, by name."""

    @field_validator("trials", mode="before")
    @classmethod
    def _path_is_text(cls, value: Any) -> Any:
        return fspath(value) if isinstance(value, PathLike) else value

    @field_validator("models")
    @classmethod
    def _models_have_own_folders(cls, models: dict[str, Model]) -> dict[str, Model]:
        check_distinct_paths(models)
        return models

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.sha256 and not (len(self.sources) == 1 and is_url(self.sources[0])):
            raise ValueError("sha256: only goes with `trials` that is one URL")
        if self.contaminants and self.contaminants.rt and self.contaminants.rt[1] > 2 * LONGEST_TYPICAL_RT:
            raise ValueError("contaminants.rt: is in seconds, whatever rt_unit is, such as [0, 1.2]")
        if self.omissions not in (None, AUTO) and self.time_outs == "excluded":
            raise ValueError("omissions: are a kind of time-out, so they cannot go with `time_outs: excluded`")
        return self

    @property
    def sources(self) -> tuple[str, ...]:
        """The files, globs and URLs in `trials`. A recipe has none."""
        return self.trials if isinstance(self.trials, tuple) else ()

    @property
    def is_simulated(self) -> bool:
        return self.simulated or not self.sources

    def reading_settings(self) -> dict[str, Any]:
        """All that the kept trials depend on, besides the files and the study's groups."""
        return self.model_dump(mode="json", include=set(Reading.model_fields))


def is_url(source: str | Path) -> bool:
    return str(source).lower().startswith(("http://", "https://"))
