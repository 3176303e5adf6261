"""All that defines a posterior besides the trials, which carry their own RT window."""

from typing import Annotated, Final, Literal

from pydantic import AfterValidator

from lbaflow.families import DEFAULT_FAMILY, FAMILIES
from lbaflow.families.declaration import Declaration, Family, Measure
from lbaflow.settings import Positive, Prior, PriorChange, Settings
from lbaflow.spec.observation import FITTED, GUESS, OMISSION, Contaminants, Rate, TimeOuts, as_share

EVERYBODY = "all"
AUTO: Final = "auto"
"""A setting that is taken from the trials."""
SHIFT = "_shift"

DECLARED = {own.name: own for family in FAMILIES.values() for own in family.parameters} | {
    own.name: own for own in (GUESS, OMISSION)
}
"""Every parameter that some model may have."""


def _is_family(name: str) -> str:
    if name not in FAMILIES:
        raise ValueError(f"{name!r} is not a family; they are {', '.join(FAMILIES)}")
    return name


FamilyName = Annotated[str, AfterValidator(_is_family)]


class ModelSpec(Settings):
    """A parameter's *key* is its declared name, without levels or a shift. The defaults are those of fit format 1."""

    family: FamilyName = DEFAULT_FAMILY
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
    time_outs: TimeOuts | Literal["auto"] = "excluded"
    omissions: Rate | Literal["auto"] | None = None
    positive_drift: bool = False
    renormalise: bool = True

    @property
    def model_family(self) -> Family:
        return FAMILIES[self.family]

    @property
    def declared(self) -> dict[str, Declaration]:
        """By key, in the order of every list of parameters."""
        rates = [GUESS] * bool(self.contaminants and self.contaminants.rate == FITTED)
        rates += [OMISSION] * (self.omissions in (FITTED, AUTO))
        return {own.name: own for own in (*self.model_family.parameters, *rates)}

    @property
    def measures(self) -> dict[str, Measure]:
        shares = [as_share(own) for own in self.declared.values() if own.support == "logit"]
        return {own.name: own for own in (*self.model_family.measures, *shares)}

    def formula(self, key: str) -> str | float:
        return self.formulas.get(key, self.declared[key].default)

    def is_free(self, key: str) -> bool:
        return isinstance(self.formula(key), str)

    def prior(self, name: str) -> Prior:
        """Of a key, its shifts or one parameter. What is stated for the parameter comes before what is for its key."""
        stem = name.partition("[")[0]
        declared = self.declared[stem.removesuffix(SHIFT)]
        stretch = (self.time_scale or 1) if declared.scales_with_time else 1
        prior = declared.shift_prior if stem.endswith(SHIFT) else declared.prior.stretched(stretch)
        for stated in filter(None, map(self.priors.get, (stem, name))):
            prior = prior.model_copy(update=stated.model_dump(exclude_none=True))
        return prior

    def differs_by_group(self, key: str) -> bool:
        """A rate of guesses or omissions always does, or one group's lapses would pass for another difference."""
        return self.by_group is None or key in self.by_group or self.declared[key].support == "logit"

    @property
    def fit_units(self) -> tuple[str, ...]:
        """The groups that are fitted one at a time, or `all` alone where they share anything."""
        free = [key for key in self.declared if self.is_free(key)]
        separate = self.group_sd == "separate" and all(map(self.differs_by_group, free))
        return self.groups if separate else (EVERYBODY,)
