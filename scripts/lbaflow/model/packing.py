"""Laying a design and its trials out as the arrays that the compiled likelihood reads."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from lbaflow.model.design import Design
from lbaflow.model.formula import ACCUMULATOR
from lbaflow.model.parameters import Condition
from lbaflow.model.spec import DRIFTS, Contaminants, ModelSpec
from lbaflow.numerics.arrays import Floats, Integers
from lbaflow.numerics.lanes import WIDTH
from lbaflow.numerics.likelihood import NOBODY, VECTOR, WINDOW_NODES, Nodes
from lbaflow.numerics.race import NONE, QUANTITY, RACER, Race

# Without a bias, a cell's racers are the correct accumulator and all the others.
CORRECT, ERROR = 0, 1
# Stands for no upper limit: by then every race that ever ends has ended, to double precision.
FOREVER = 1e15


class Observations(NamedTuple):
    """Trials as columns of numbers."""

    person: Integers
    cell: Integers
    low: Floats
    high: Floats
    winner: Integers
    rt: Floats
    weight: Floats

    def take(self, rows: Integers) -> Self:
        columns: list[Any] = [column[rows] for column in self]
        return type(self)(*columns)

    def order(self) -> Integers:
        """The order that puts them in runs, each sorted by RT."""
        return np.lexsort((self.rt, self.winner, self.high, self.low, self.cell, self.person))

    def window_starts(self) -> Integers:
        return _changes(self.person, self.cell, self.low, self.high)

    def run_starts(self) -> Integers:
        return _changes(self.person, self.cell, self.low, self.high, self.winner)


class Packed(NamedTuple):
    nodes: Nodes
    position: Integers
    """Each observation's node."""
    window: Integers
    """The first node of each observation's window; empty without renormalising."""


def observations_of(design: Design) -> Observations:
    """In the order of the design's trials."""
    trials = design.trials
    cell = np.zeros(len(trials), np.int64)
    if design.cell_columns:
        cell = pd.MultiIndex.from_tuples(design.cells).get_indexer(
            pd.MultiIndex.from_frame(trials[design.cell_columns])
        )
    if design.responses:
        winner = pd.Index(design.responses).get_indexer(pd.Index(trials["response"]))
    else:
        winner = np.where(trials["correct"], CORRECT, ERROR)
    person = pd.Index(design.subjects).get_indexer(pd.Index(trials["subject"]))
    low, high, rt = (trials[name].to_numpy(float) for name in ("window_low", "window_high", "rt"))
    return Observations(person, cell, low, high, winner, rt, np.ones(len(trials)))


def race_of(design: Design) -> Race:
    quantities: dict[tuple[float, bool, tuple[int, ...]], int] = {}

    def quantity(family: str | None, condition: Condition) -> int:
        formula = design.spec.formula(family) if family else 1.0
        sources = tuple(design.sources(family, condition)) if family else ()
        key = (0.0 if isinstance(formula, str) else formula, family in DRIFTS, sources)
        return quantities.setdefault(key, len(quantities))

    def racer(condition: Condition, correct: bool, count: int) -> tuple[int, ...]:
        families = ("A", "B", "vc" if correct else "ve", "t0", "sv" if correct else None)
        return (*(quantity(family, condition) for family in families), count)

    racers = []
    for cell in (dict(zip(design.cell_columns, levels, strict=True)) for levels in design.cells):
        biased = [racer({**cell, ACCUMULATOR: name}, name == cell["stimulus"], 1) for name in design.responses]
        racers.append(biased or [racer(cell, True, 1), racer(cell, False, design.spec.choices - 1)])
    shifts = np.full((len(quantities), max(len(sources[1:]) for *_, sources in quantities)), NONE)
    for row, (*_, sources) in zip(shifts, quantities, strict=True):
        row[: len(sources[1:])] = sources[1:]
    records = [(sources[0] if sources else NONE, fixed, adds) for fixed, adds, sources in quantities]
    return Race(np.array(records, QUANTITY), shifts, np.array(racers, RACER), design.spec.positive_drift)


def guess_density(contaminants: Contaminants | None, rt: Floats) -> Floats:
    """The density of a guess, whatever its response."""
    if contaminants is None:
        return np.zeros(len(rt))
    first, last = contaminants.range
    return contaminants.rate * ((rt >= first) & (rt <= last)) / (last - first)


def guess_mass(contaminants: Contaminants | None, low: Floats, high: Floats) -> Floats:
    """The chance of a guess inside the window."""
    if contaminants is None:
        return np.zeros(len(low))
    first, last = contaminants.range
    return contaminants.rate * (np.clip(high, first, last) - np.clip(low, first, last)) / (last - first)


def pack(race: Race, spec: ModelSpec, seen: Observations, dtype: type = np.float64) -> Packed:
    """`seen` must be in order of person, and hold every person from 0 up. It is quickest in runs."""
    starts, ends = seen.window_starts(), WINDOW_NODES * spec.renormalise
    lengths = np.diff(starts, append=len(seen.rt))
    padded = -(-(ends + lengths) // WIDTH) * WIDTH
    opens = np.cumsum(padded) - padded
    place = np.arange(padded.sum()) - np.repeat(opens + ends, padded)
    nearest = np.clip(place, 0, np.repeat(lengths - 1, padded))
    row, is_real = np.repeat(starts, padded) + nearest, place == nearest

    raced = 1 - spec.contaminants.rate if spec.contaminants else 1.0
    vectors = np.zeros(len(row) // WIDTH, VECTOR)
    vectors["cell"] = seen.cell[row[::WIDTH]]
    alike = np.where(seen.winner == NOBODY, 1, race.racers["count"][seen.cell, seen.winner])
    guess = guess_density(spec.contaminants, seen.rt) * alike / spec.choices
    columns = (seen.rt, seen.winner, seen.weight, raced * alike, guess)
    first_vector = np.append(opens[_changes(seen.person[starts])], len(row)) // WIDTH
    nodes = Nodes(first_vector, vectors, *(column.astype(dtype)[row] for column in columns))
    nodes.weight[~is_real] = 0
    if spec.renormalise:
        _set_windows(nodes, opens, seen, starts, raced, spec.contaminants)
    return Packed(nodes, np.flatnonzero(is_real), np.repeat(opens, lengths * spec.renormalise))


def _set_windows(
    nodes: Nodes, opens: Integers, seen: Observations, starts: Integers, raced: float, contaminants: Contaminants | None
) -> None:
    low, high, ends = seen.low[starts], seen.high[starts], np.array([opens, opens + 1])
    nodes.vectors["has_window"][opens // WIDTH] = True
    nodes.rt[ends], nodes.weight[ends] = (low, np.minimum(high, FOREVER)), -np.add.reduceat(seen.weight, starts) / 2
    nodes.winner[ends], nodes.share[ends], nodes.guess[ends] = NOBODY, raced, guess_mass(contaminants, low, high)


def _changes(*columns: Floats | Integers) -> Integers:
    """The first row, and each in which any column differs from the row before."""
    differs = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.flatnonzero(np.append(True, differs))
