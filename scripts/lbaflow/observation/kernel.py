"""A person's log likelihood and its gradient: any family, mixed with guesses and omissions, inside the RT window."""

import math
from typing import NamedTuple

import numpy as np

from lbaflow.families.interface import BLOCK, Density, add_slopes, densities, prepare, room
from lbaflow.observation.quantities import NONE, Model, set_gradient, set_quantities
from lbaflow.simd.arrays import Floats, Integers, Records, add_to, clear, scratch
from lbaflow.simd.compiling import compiled, entry_point, inlined
from lbaflow.simd.lanes import WIDTH, Lanes, any_lane, filled, lane, load, positions, put, store, take, total, where
from lbaflow.simd.special import exp, expm1, log

# A vector's nodes share a person, a cell and an RT window. If it `has_window`, its first WINDOW_NODES are the ends
# between which a response must come. The rates are places among the quantities, or NONE where they are not fitted.
VECTOR = np.dtype([("cell", "i8"), ("guess_rate", "i4"), ("omission_rate", "i4"), ("has_window", "?")], align=True)
WINDOW_NODES = 2

# Dividing by less could overflow.
_LEAST_SINGLE = 1e-30


class Nodes(NamedTuple):
    """Weighted RTs, padded to whole vectors. Their precision is the precision of the arithmetic."""

    first_vector: Integers
    """(person + 1,)."""
    vectors: Records
    rt: Floats
    outcome: Floats
    weight: Floats
    """What the trials are conditioned on carries minus their weight."""
    share: Floats
    """What multiplies the family's density, besides any rate that is a quantity."""
    guess: Floats
    """Likewise, the density that guessing adds; with no outcome, the probability."""


class Term(NamedTuple):
    """A density, as mantissa x exp(log_scale)."""

    mantissa: Lanes
    log_scale: Lanes
    by_family: Lanes
    """The slope of its log by the log of the family's density."""


class Evaluation(NamedTuple):
    total: Floats
    gradient: Floats
    """(k, parameter), or (k, 0) if it is not wanted."""
    terms: Floats
    """Each node's log density, one evaluation after another; or empty."""


_DENSITIES, _TERMS = (BLOCK * WIDTH * len(record._fields) for record in (Density, Term))


@inlined
def _with_window(term: Term) -> Term:
    """From the chances of no response before each end of the window, to that of one inside it, in both lanes.

    Each end is half of the window's weight, so its slope counts twice.
    """
    log_silence, position = log(term.mantissa) + term.log_scale, positions(term.mantissa)
    log_open, is_end = lane(log_silence, 0), position < WINDOW_NODES
    inside = -expm1(filled(position, lane(log_silence, 1) - log_open))
    by_family = where(inside > _LEAST_SINGLE, 2.0 * where(position < 1.0, 1.0, inside - 1.0) / inside, 0.0)
    return Term(
        where(is_end, inside, term.mantissa), where(is_end, log_open, term.log_scale), where(is_end, by_family, 1.0)
    )


@inlined
def _mixed(term: Term, share: Lanes, other: Lanes) -> tuple[Term, Lanes]:
    """share x term + other; and the part of that which is the term's."""
    term, is_mixed, whole = Term(term.mantissa * share, term.log_scale, term.by_family), other > 0.0, filled(share, 1.0)
    if not any_lane(is_mixed):
        return term, whole
    own = term.mantissa * exp(term.log_scale)
    mantissa = where(is_mixed, own + other, term.mantissa)
    part = where(is_mixed, own / mantissa, whole)
    return Term(mantissa, where(is_mixed, 0.0, term.log_scale), term.by_family * part), part


@inlined
def _observed(term: Term, nodes: Nodes, index: int, quantities: Floats, sums: Floats) -> Term:
    """With guesses and omissions. Adds the slopes by their rates' logits to `sums`, unless that is empty."""
    vector, start = nodes.vectors[index], index * WIDTH
    share, guess = load(nodes.share, start), load(nodes.guess, start)
    if vector.guess_rate == NONE and vector.omission_rate == NONE:
        return _mixed(term, share, guess)[0]
    guessing = 0.0 if vector.guess_rate == NONE else quantities[vector.guess_rate]
    omitting = 0.0 if vector.omission_rate == NONE else quantities[vector.omission_rate]
    guess *= (1.0 if vector.guess_rate == NONE else guessing) * (1 - omitting)
    omitted = where(load(nodes.outcome, start) < 0.0, filled(guess, omitting), 0.0)
    term, own = _mixed(term, share * ((1 - guessing) * (1 - omitting)), guess + omitted)
    if len(sums):
        weight, lapsed = load(nodes.weight, start), where(omitted > 0.0, omitted / term.mantissa, 0.0)
        if vector.guess_rate != NONE:
            add_to(sums, vector.guess_rate, weight * ((1 - guessing) * (1.0 - lapsed) - own))
        if vector.omission_rate != NONE:
            add_to(sums, vector.omission_rate, weight * (lapsed - omitting))
    return term


@compiled
def log_likelihood(model: Model, nodes: Nodes, person: int, values: Floats, gradient: Floats, by_node: Floats) -> float:
    """Also fills `gradient`, and `by_node` with each node's log density, unless they are empty."""
    like, family, with_slopes = nodes.rt, model.family, len(gradient) > 0
    quantities, own_room = scratch(len(model.quantities), values), scratch(room(family, with_slopes), like)
    plain, terms = scratch(_DENSITIES, like), scratch(_TERMS, like)
    sums = scratch(len(quantities) * WIDTH * with_slopes, like)
    clear(sums)
    set_quantities(model, values, quantities)
    prepare(family, quantities, own_room)

    weighted, one, origin = filled(like, 0.0), filled(like, 1.0), nodes.first_vector[person]
    for first in range(origin, nodes.first_vector[person + 1], BLOCK):
        vectors = nodes.vectors[first : min(first + BLOCK, nodes.first_vector[person + 1])]
        densities(
            family, vectors, nodes.rt[first * WIDTH :], nodes.outcome[first * WIDTH :], own_room, with_slopes, plain
        )
        for place in range(len(vectors)):
            density = take(plain, place, Density)
            term = Term(density.mantissa, density.log_scale, one)
            put(terms, place, _with_window(term) if vectors[place].has_window else term)
        for place in range(len(vectors)):
            put(terms, place, _observed(take(terms, place, Term), nodes, first + place, quantities, sums))
        for place in range(len(vectors)):
            start, term = (first + place) * WIDTH, take(terms, place, Term)
            log_density, weight = log(term.mantissa) + term.log_scale, load(nodes.weight, start)
            weighted += weight * log_density
            if with_slopes:
                add_slopes(family, vectors[place].cell, weight * term.by_family, place, own_room, sums)
            if len(by_node):
                store(by_node, start - origin * WIDTH, log_density)
    if with_slopes:
        set_gradient(model, values, quantities, sums, gradient)
    result = total(weighted)
    return result if result < math.inf else -math.inf


@entry_point
def evaluate(model: Model, nodes: Nodes, people: Integers, values: Floats, out: Evaluation) -> None:
    """`log_likelihood` of people[k] at values[k], for each k."""
    start = 0
    for k in range(len(people)):
        stop = start + WIDTH * (nodes.first_vector[people[k] + 1] - nodes.first_vector[people[k]])
        out.total[k] = log_likelihood(model, nodes, people[k], values[k], out.gradient[k], out.terms[start:stop])
        start = stop
