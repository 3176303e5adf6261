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
from lbaflow.numerics.likelihood import RUN, WINDOW, Nodes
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
    first, last = contaminants.rt
    return contaminants.rate * ((rt >= first) & (rt <= last)) / (last - first)


def guess_mass(contaminants: Contaminants | None, low: Floats, high: Floats) -> Floats:
    """The chance of a guess inside the window."""
    if contaminants is None:
        return np.zeros(len(low))
    first, last = contaminants.rt
    return contaminants.rate * (np.clip(high, first, last) - np.clip(low, first, last)) / (last - first)


def pack(race: Race, spec: ModelSpec, seen: Observations, dtype: type = np.float64) -> Packed:
    """`seen` must be in runs, and hold every person from 0 up."""
    race_share = 1 - spec.contaminants.rate if spec.contaminants else 1.0
    starts = seen.run_starts()
    windows = seen.window_starts() if spec.renormalise else starts[:0]
    # A window goes in just before the first run of its trials.
    slots = np.searchsorted(starts, windows)
    source = np.insert(starts, slots, windows)
    is_window = np.insert(np.zeros(len(starts), bool), slots, True)
    lengths = np.insert(np.diff(starts, append=len(seen.rt)), slots, 1)
    padded = -(-lengths // WIDTH) * WIDTH

    runs = np.zeros(len(source), RUN)
    runs["cell"], runs["winner"] = seen.cell[source], np.where(is_window, WINDOW, seen.winner[source])
    first_node = np.cumsum(padded) - padded
    alike = np.where(runs["winner"] >= 0, race.racers["count"][runs["cell"], np.maximum(runs["winner"], 0)], 1)
    runs["race_share"] = race_share * alike

    run = np.repeat(np.arange(len(runs)), padded)
    place = np.arange(len(run)) - first_node[run]
    is_real = (place < lengths[run]) & ~is_window[run]
    row = source[run] + np.minimum(place, lengths[run] - 1)
    rt, weight = seen.rt[row], seen.weight[row] * is_real
    guess = guess_density(spec.contaminants, rt) * alike[run] / spec.choices

    opens = first_node[is_window]
    if len(windows):
        rt[is_window[run]] = np.repeat(np.minimum(seen.high[windows], FOREVER), WIDTH)
        rt[opens], weight[opens] = seen.low[windows], np.add.reduceat(seen.weight, windows)
        guess[opens] = guess_mass(spec.contaminants, seen.low[windows], seen.high[windows])
    first_vector = np.append(first_node[_changes(seen.person[source])], len(run)) // WIDTH
    nodes = Nodes(first_vector, runs[run[::WIDTH]], rt.astype(dtype), weight.astype(dtype), guess.astype(dtype))
    return Packed(nodes, np.flatnonzero(is_real), np.repeat(opens, np.diff(windows, append=len(seen.rt))))


def _changes(*columns: Floats | Integers) -> Integers:
    """The first row, and each in which any column differs from the row before."""
    differs = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.flatnonzero(np.append(True, differs))
