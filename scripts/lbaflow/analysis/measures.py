"""What is compared between groups and conditions: the parameters, caution and sensitivity."""

from collections.abc import Sequence

import numpy as np

from lbaflow.model.design import Design
from lbaflow.model.formula import factors_of, terms
from lbaflow.model.parameters import Condition
from lbaflow.model.population import Floats
from lbaflow.model.spec import FAMILIES

DERIVED = {"caution": ("A", "B"), "sensitivity": ("vc", "ve", "sv")}

Levels = tuple[str, ...]


def measures(design: Design, values: Floats) -> dict[str, Floats]:
    """Every parameter, then caution and sensitivity in each condition, from values that end in the parameter axis."""
    named = {name: values[..., j] for j, name in enumerate(design.parameter_names)}
    for kind in DERIVED:
        if kind in free_kinds(design):
            named |= {measure_name(kind, at): value for at, value in by_condition(design, values, kind).items()}
    return named


def measure_name(kind: str, levels: Sequence[str]) -> str:
    return f"{kind}[{','.join(levels)}]" if levels else kind


def free_kinds(design: Design) -> list[str]:
    """The parameter families and derived measures that are not fixed."""
    return [
        kind for kind in (*FAMILIES, *DERIVED) if any(terms(design.spec.formula(family)) for family in _families(kind))
    ]


def differs_by_group(design: Design, kind: str) -> bool:
    """False where `by_group` ties all that a measure is made of."""
    return any(
        terms(design.spec.formula(family)) and design.spec.differs_by_group(family) for family in _families(kind)
    )


def kind_factors(design: Design, kind: str) -> list[str]:
    """The factors that a family or a derived measure depends on."""
    return factors_of(design.spec, *_families(kind))


def by_condition(design: Design, values: Floats, kind: str) -> dict[Levels, Floats]:
    """A family, shifts applied, or a derived measure, at each combination of `kind_factors` that occurs."""
    factors = kind_factors(design, kind)
    seen = {tuple(condition[factor] for factor in factors) for condition in design.conditions}
    ordered = sorted(seen, key=lambda at: [design.levels[f].index(level) for f, level in zip(factors, at, strict=True)])
    return {at: _value(design, values, kind, dict(zip(factors, at, strict=True))) for at in ordered}


def _families(kind: str) -> tuple[str, ...]:
    return DERIVED.get(kind, (kind,))


def _value(design: Design, values: Floats, kind: str, condition: Condition) -> Floats:
    parts = {family: design.value(values, family, condition) for family in _families(kind)}
    if kind == "caution":
        return parts["B"] + parts["A"] / 2
    if kind == "sensitivity":
        pooled_sd = np.sqrt((parts["sv"] ** 2 + 1) / 2)  # an error accumulator's drift SD is always 1
        return (parts["vc"] - parts["ve"]) / pooled_sd
    return parts[kind]
