"""The model language. Imports no numerical library, so a config is checked without loading one."""

from collections import Counter

from lbaflow.errors import InputError
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.observation import GUESS, OMISSION

ACCUMULATOR = "accumulator"
_NEEDS = {GUESS.name: "contaminants: {rate: fitted}", OMISSION.name: "omissions: fitted"}

Term = tuple[str, ...]


def terms(formula: str | float) -> list[Term]:
    """The factors of each term: `a:b + c` is [(a, b), (c,)], `1` is [()], and a fixed value has no term."""
    if not isinstance(formula, str):
        return []
    parts = [part.strip() for part in formula.split("+")]
    return [() if part == "1" else tuple(name.strip() for name in part.split(":")) for part in parts]


def factors_of(spec: ModelSpec, *keys: str) -> list[str]:
    """The factors that these parameters' formulas name, in the task's order, with `accumulator` last."""
    named = {name for key in keys for term in terms(spec.formula(key)) for name in term}
    return [name for name in (*spec.factors, ACCUMULATOR) if name in named]


def has_bias(spec: ModelSpec) -> bool:
    return ACCUMULATOR in factors_of(spec, *spec.declared)


def check_formulas(spec: ModelSpec) -> None:
    """Refuse what is wrong whatever the trials are."""
    for key in (*spec.formulas, *(spec.by_group or ())):
        if key in _NEEDS and key not in spec.declared:
            raise InputError(f"{key} is a parameter only with `{_NEEDS[key]}`")
        if key not in spec.declared:
            raise InputError(f"{key!r} is not a parameter; they are {', '.join(spec.declared)}")
    for key, formula in spec.formulas.items():
        declared = spec.declared[key]
        if isinstance(formula, str):
            _check_terms(key, formula, spec)
        elif declared.is_positive and (formula < 0 or (formula == 0 and not declared.may_be_zero)):
            raise InputError(f"{key} cannot be fixed at {formula:g}: it must be positive")
        if key in _NEEDS and ACCUMULATOR in factors_of(spec, key):
            raise InputError(f"{key}: {formula}: a rate belongs to a trial, and not to an accumulator")
    if (names := spec.model_family.not_all_zero) and all(spec.formula(key) == 0 for key in names):
        raise InputError(f"{' and '.join(names)} cannot both be fixed at 0")
    if not any(spec.is_free(own.name) for own in spec.model_family.parameters):
        raise InputError("every parameter is fixed, so there is nothing to fit")


def _check_terms(key: str, formula: str, spec: ModelSpec) -> None:
    parsed = terms(formula)
    if () in parsed[1:]:
        raise InputError(f"{key}: {formula}: `1` can only be the first term")
    for name, uses in Counter(name for term in parsed for name in term).items():
        if name == "group":
            raise InputError(f"{key}: {formula}: groups differ without a formula; see `groups` and `by_group`")
        if name not in spec.factors and name != ACCUMULATOR:
            known = f"the factors are {', '.join(spec.factors)}" if spec.factors else "list its levels under `factors`"
            raise InputError(f"{key}: {formula}: {name!r} is not a factor; {known}. Join factors with `:` or `+`")
        if uses > 1:
            raise InputError(f"{key}: {formula}: {name} appears twice, so its effects cannot be told apart")
