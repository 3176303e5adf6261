"""The model language. Imports no numerical library, so a config is checked without loading one."""

from collections import Counter

from lbaflow.errors import InputError
from lbaflow.model.spec import DRIFTS, FAMILIES, ModelSpec

ACCUMULATOR = "accumulator"

Term = tuple[str, ...]


def terms(formula: str | float) -> list[Term]:
    """The factors of each term: `a:b + c` is [(a, b), (c,)], `1` is [()], and a fixed value has no term."""
    if not isinstance(formula, str):
        return []
    parts = [part.strip() for part in formula.split("+")]
    return [() if part == "1" else tuple(name.strip() for name in part.split(":")) for part in parts]


def factors_of(spec: ModelSpec, *families: str) -> list[str]:
    """The factors that the families' formulas name, in the task's order, with `accumulator` last."""
    named = {name for family in families for term in terms(spec.formula(family)) for name in term}
    return [name for name in (*spec.factors, ACCUMULATOR) if name in named]


def has_bias(spec: ModelSpec) -> bool:
    return ACCUMULATOR in factors_of(spec, *FAMILIES)


def check_formulas(spec: ModelSpec) -> None:
    """Refuse what is wrong whatever the trials are."""
    for family in (*spec.formulas, *(spec.by_group or ())):
        if family not in FAMILIES:
            raise InputError(f"{family!r} is not a parameter; they are {', '.join(FAMILIES)}")
    for family, formula in spec.formulas.items():
        if isinstance(formula, str):
            _check_terms(family, formula, spec)
        elif family not in DRIFTS and (formula < 0 or (formula == 0 and family == "sv")):
            raise InputError(f"{family} cannot be fixed at {formula:g}: it must be positive")
    if spec.formula("A") == 0 and spec.formula("B") == 0:
        raise InputError("A and B cannot both be fixed at 0: the threshold would be 0")
    if not any(terms(spec.formula(family)) for family in FAMILIES):
        raise InputError("every parameter is fixed, so there is nothing to fit")


def _check_terms(family: str, formula: str, spec: ModelSpec) -> None:
    parsed = terms(formula)
    if () in parsed[1:]:
        raise InputError(f"{family}: {formula}: `1` can only be the first term")
    for name, uses in Counter(name for term in parsed for name in term).items():
        if name == "group":
            raise InputError(f"{family}: {formula}: groups differ without a formula; see `groups` and `by_group`")
        if name not in spec.factors and name != ACCUMULATOR:
            known = f"the factors are {', '.join(spec.factors)}" if spec.factors else "list its levels under `factors`"
            raise InputError(f"{family}: {formula}: {name!r} is not a factor; {known}. Join factors with `:` or `+`")
        if uses > 1:
            raise InputError(f"{family}: {formula}: {name} appears twice, so its effects cannot be told apart")
