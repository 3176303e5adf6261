"""What is compared between groups and conditions: the parameters, and the measures that are derived from them."""

from collections.abc import Sequence

from lbaflow.design.design import Design
from lbaflow.design.parameters import Condition
from lbaflow.population.prior import Floats
from lbaflow.spec.formula import factors_of

Levels = tuple[str, ...]


def measures(design: Design, values: Floats) -> dict[str, Floats]:
    """Every parameter, then each derived measure in each condition, from values that end in the parameter axis."""
    named = {name: values[..., j] for j, name in enumerate(design.parameter_names)}
    for kind in design.spec.measures:
        if kind in free_kinds(design):
            named |= {measure_name(kind, at): value for at, value in by_condition(design, values, kind).items()}
    return named


def measure_name(kind: str, levels: Sequence[str]) -> str:
    return f"{kind}[{','.join(levels)}]" if levels else kind


def free_kinds(design: Design) -> list[str]:
    """The keys and derived measures that are not fixed."""
    spec = design.spec
    return [kind for kind in (*spec.declared, *spec.measures) if any(map(spec.is_free, _parts(design, kind)))]


def differs_by_group(design: Design, kind: str) -> bool:
    """False where `by_group` ties all that a measure is made of."""
    return any(design.spec.is_free(key) and design.spec.differs_by_group(key) for key in _parts(design, kind))


def kind_factors(design: Design, kind: str) -> list[str]:
    """The factors that a key or a derived measure depends on."""
    return factors_of(design.spec, *_parts(design, kind))


def by_condition(design: Design, values: Floats, kind: str) -> dict[Levels, Floats]:
    """A key, shifts applied, or a derived measure, at each combination of `kind_factors` that occurs."""
    factors = kind_factors(design, kind)
    seen = {tuple(condition[factor] for factor in factors) for condition in design.conditions}
    ordered = sorted(seen, key=lambda at: [design.levels[f].index(level) for f, level in zip(factors, at, strict=True)])
    return {at: _value(design, values, kind, dict(zip(factors, at, strict=True))) for at in ordered}


def _parts(design: Design, kind: str) -> tuple[str, ...]:
    return design.spec.measures[kind].parts if kind in design.spec.measures else (kind,)


def _value(design: Design, values: Floats, kind: str, condition: Condition) -> Floats:
    parts = [design.value(values, key, condition) for key in _parts(design, kind)]
    return design.spec.measures[kind].value(*parts) if kind in design.spec.measures else parts[0]
