"""Laying trials out as the arrays that the compiled likelihood reads."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from lbaflow.design.design import Design
from lbaflow.families.interface import NOBODY
from lbaflow.observation.kernel import VECTOR, WINDOW_NODES, Nodes
from lbaflow.observation.layout import CORRECT, ERROR, Layout
from lbaflow.simd.arrays import Floats, Integers
from lbaflow.simd.lanes import WIDTH
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.observation import FITTED, Contaminants

# Stands for no upper limit: by then every race that ever ends has ended, to double precision.
FOREVER = 1e15


class Observations(NamedTuple):
    """Trials as columns of numbers. A time-out's outcome is NOBODY, and its RT is the end of its window."""

    person: Integers
    cell: Integers
    low: Floats
    high: Floats
    outcome: Integers
    rt: Floats
    weight: Floats

    def take(self, rows: Integers) -> Self:
        columns: list[Any] = [column[rows] for column in self]
        return type(self)(*columns)

    def order(self) -> Integers:
        """The order that puts them in runs, each sorted by RT."""
        return np.lexsort((self.rt, self.outcome, self.high, self.low, self.cell, self.person))

    def window_starts(self) -> Integers:
        return _changes(self.person, self.cell, self.low, self.high)

    def run_starts(self) -> Integers:
        return _changes(self.person, self.cell, self.low, self.high, self.outcome)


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
        outcome = pd.Index(design.responses).get_indexer(pd.Index(trials["response"]))
    else:
        outcome = np.where(trials["correct"], CORRECT, ERROR)
    person = pd.Index(design.subjects).get_indexer(pd.Index(trials["subject"]))
    low, high, rt = (trials[name].to_numpy(float) for name in ("window_low", "window_high", "rt"))
    is_late = np.isnan(rt)
    outcome, rt = np.where(is_late, NOBODY, outcome), np.where(is_late, np.minimum(high, FOREVER), rt)
    return Observations(person, cell, low, high, outcome, rt, np.ones(len(trials)))


def guess_density(contaminants: Contaminants | None, rt: Floats, rate: float | Floats = 1.0) -> Floats:
    """The density of a guess, whatever its response."""
    if contaminants is None:
        return np.zeros(len(rt))
    first, last = contaminants.range
    return (contaminants.rate != 0) * rate * ((rt >= first) & (rt <= last)) / (last - first)


def guess_mass(
    contaminants: Contaminants | None, low: Floats, high: Floats | float, rate: float | Floats = 1.0
) -> Floats:
    """The chance of a guess between two times."""
    if contaminants is None:
        return np.zeros(len(low))
    first, last = contaminants.range
    return rate * (np.clip(high, first, last) - np.clip(low, first, last)) / (last - first)


def conditioning_nodes(spec: ModelSpec) -> int:
    """How many nodes open each window: both of its ends; or if time-outs are censored, only its start."""
    return spec.renormalise * (1 if spec.time_outs == "censored" else WINDOW_NODES)


def pack(layout: Layout, spec: ModelSpec, seen: Observations, dtype: type = np.float64) -> Packed:
    """`seen` must be in order of person, and hold every person from 0 up. It is quickest in runs."""
    starts, ends = seen.window_starts(), conditioning_nodes(spec)
    lengths = np.diff(starts, append=len(seen.rt))
    padded = -(-(ends + lengths) // WIDTH) * WIDTH
    opens = np.cumsum(padded) - padded
    place = np.arange(padded.sum()) - np.repeat(opens + ends, padded)
    nearest = np.clip(place, 0, np.repeat(lengths - 1, padded))
    row, is_real = np.repeat(starts, padded) + nearest, place == nearest

    vectors = np.zeros(len(row) // WIDTH, VECTOR)
    vectors["cell"] = seen.cell[row[::WIDTH]]
    vectors["guess_rate"], vectors["omission_rate"] = layout.rates[vectors["cell"]].T
    guesses, is_late = spec.contaminants, seen.outcome == NOBODY
    decided, guessed = (1 - guesses.rate, guesses.rate) if guesses and guesses.rate != FITTED else (1.0, 1.0)
    alike = np.where(is_late, 1, layout.responses[seen.cell, seen.outcome])
    guess = guess_density(guesses, seen.rt, guessed) * alike / spec.choices
    guess[is_late] = guess_mass(guesses, seen.rt[is_late], np.inf, guessed)
    columns = (seen.rt, seen.outcome, seen.weight, decided * alike, guess)
    first_vector = np.append(opens[_changes(seen.person[starts])], len(row)) // WIDTH
    nodes = Nodes(first_vector, vectors, *(column.astype(dtype)[row] for column in columns))
    nodes.weight[~is_real] = 0
    if ends:
        low, high, at = seen.low[starts], seen.high[starts], opens + np.arange(ends)[:, None]
        nodes.vectors["has_window"][opens // WIDTH] = ends == WINDOW_NODES
        nodes.rt[at], nodes.weight[at] = (
            (low, np.minimum(high, FOREVER))[:ends],
            -np.add.reduceat(seen.weight, starts) / ends,
        )
        nodes.outcome[at], nodes.share[at] = NOBODY, decided
        nodes.guess[at] = guess_mass(guesses, low, high if ends == WINDOW_NODES else np.inf, guessed)
    return Packed(nodes, np.flatnonzero(is_real), np.repeat(opens, lengths * spec.renormalise))


def _changes(*columns: Floats | Integers) -> Integers:
    """The first row, and each in which any column differs from the row before."""
    differs = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.flatnonzero(np.append(True, differs))
