"""The exact likelihood of a design's trials."""

from functools import cached_property

import numpy as np

from lbaflow.design.design import Design
from lbaflow.families.interface import NOBODY
from lbaflow.observation.kernel import Evaluation, Nodes, evaluate
from lbaflow.observation.layout import layout_of
from lbaflow.observation.packing import Packed, observations_of, pack
from lbaflow.observation.quantities import Model
from lbaflow.simd.arrays import Floats, Integers
from lbaflow.simd.lanes import WIDTH


def evaluate_at(
    model: Model, nodes: Nodes, people: Integers, values: Floats, *, gradient: bool = False, terms: int = 0
) -> Evaluation:
    """Person people[...] at values[..., :]. `terms` is the number of nodes that this visits, if they are wanted."""
    shape, size = values.shape[:-1], values.shape[-1]
    # Copies, since a read-only or strided array would make numba compile the kernel again.
    people = np.array(np.broadcast_to(people, shape), np.int64, order="C").reshape(-1)
    values = np.array(values, np.float64, order="C").reshape(-1, size)
    out = Evaluation(np.empty(len(people)), np.empty((len(people), size * gradient)), np.empty(terms, nodes.rt.dtype))
    evaluate(model, nodes, people, values, out)
    return Evaluation(out.total.reshape(shape), out.gradient.reshape(*shape, size * gradient), out.terms)


def log_densities(model: Model, packed: Packed, values: Floats) -> Floats:
    """Of each packed observation, with its person at values[person]."""
    terms = evaluate_at(model, packed.nodes, np.arange(len(values)), values, terms=len(packed.nodes.rt)).terms
    return terms[packed.position] - (terms[packed.window] if len(packed.window) else 0)


class Likelihood:
    """Packs the trials once, for many evaluations."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.layout = layout_of(design)
        self.model = self.layout.model
        unsorted = observations_of(design)
        self._row = unsorted.order()
        self.observations = unsorted.take(self._row)
        self._packed = pack(self.layout, design.spec, self.observations)
        self.nodes = self._packed.nodes

    @cached_property
    def sorted_rts(self) -> list[Floats]:
        """Of each person's responses."""
        seen = self.observations.take(np.flatnonzero(self.observations.outcome != NOBODY))
        bounds = np.searchsorted(seen.person, np.arange(1, len(self.design.subjects)))
        return [np.sort(rt) for rt in np.split(seen.rt, bounds)]

    def by_person(self, values: Floats) -> Floats:
        """Log likelihoods (..., subject) at values (..., subject, parameter)."""
        return evaluate_at(self.model, self.nodes, np.arange(len(self.design.subjects)), values).total

    def pointwise(self, person: int, draws: Floats) -> Floats:
        """Log densities (draw, trial) of one person's trials, in the order of their rows."""
        first, stop = np.searchsorted(self.observations.person, [person, person + 1])
        own = first + np.argsort(self._row[first:stop])
        origin, end = WIDTH * self.nodes.first_vector[person : person + 2]
        size = end - origin
        terms = evaluate_at(self.model, self.nodes, np.array(person), draws, terms=len(draws) * size).terms
        terms = terms.reshape(len(draws), size)
        log_mass = terms[:, self._packed.window[own] - origin] if self.design.spec.renormalise else 0
        return terms[:, self._packed.position[own] - origin] - log_mass
