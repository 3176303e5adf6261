"""A few weighted RTs that stand for many, so that a move costs little however many trials there are."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from lbaflow.families.interface import NOBODY
from lbaflow.observation.kernel import Nodes
from lbaflow.observation.likelihood import Likelihood
from lbaflow.observation.packing import Observations, conditioning_nodes, guess_density, pack
from lbaflow.observation.quantities import Model
from lbaflow.simd.arrays import Floats, Integers
from lbaflow.simd.lanes import WIDTH

# Nodes for a run of n trials, at fineness 1, before rounding up to whole vectors: this times the fourth root of n.
_NODES = 3.2
# The fastest two trials as they are, and two Gauss points for the rest.
_LEAST_NODES = 4


class Surrogate(NamedTuple):
    """A cheap stand-in for each person's likelihood, which the moves use in its place."""

    model: Model
    nodes: Nodes
    tilt: Floats
    """(person, parameter): a linear correction towards the exact log likelihood."""


def surrogate_nodes(likelihood: Likelihood, fineness: Floats, dtype: type = np.float32) -> Nodes:
    """Each run of sorted RTs is cut into bins, and each bin becomes two Gauss points. `fineness` is by person."""
    everything, spec = likelihood.observations, likelihood.design.spec
    seen, late = (everything.take(np.flatnonzero((everything.outcome == NOBODY) == own)) for own in (False, True))
    starts, windows = seen.run_starts(), seen.window_starts()
    lengths = np.diff(starts, append=len(seen.rt))
    by_window = zip(np.split(lengths, np.searchsorted(starts, windows[1:])), seen.person[windows], strict=True)
    taken = conditioning_nodes(spec) + bool(len(late.rt))
    budgets = [nodes for runs, person in by_window for nodes in _budgets(runs.tolist(), fineness[person], taken)]
    # The density jumps where guessing starts and stops, so no bin may lie across those.
    jumps = np.flatnonzero(np.diff(guess_density(spec.contaminants, seen.rt))) + 1
    inner_jumps = np.searchsorted(jumps, starts + lengths) - np.searchsorted(jumps, starts, "right")
    bins = np.where(lengths <= budgets, lengths, np.maximum(np.array(budgets) // 2 - inner_jumps, 2))
    edges = np.concatenate([start + _bin_starts(*run) for start, *run in zip(starts, lengths, bins, strict=True)])
    points = _gauss_points(seen, np.union1d(edges, jumps))
    return pack(likelihood.layout, spec, _with_time_outs(points, late) if len(late.rt) else points, dtype).nodes


def _with_time_outs(points: Observations, late: Observations) -> Observations:
    """A window's time-outs are all alike, so one node stands for them exactly."""
    starts = late.window_starts()
    late = late.take(starts)._replace(weight=np.add.reduceat(late.weight, starts))
    columns: list[Any] = [np.concatenate(pair) for pair in zip(points, late, strict=True)]
    both = Observations(*columns)
    return both.take(both.order())


def _budgets(lengths: list[int], fineness: float, taken: int) -> list[int]:
    """Nodes for the runs that share vectors, in which `taken` lanes are not free. The longest run gets what is left."""
    wanted = [min(length, max(_NODES * fineness * length**0.25, _LEAST_NODES)) for length in lengths]
    free = WIDTH * math.ceil((sum(wanted) + taken) / WIDTH) - taken
    budgets, unmet = [0] * len(lengths), sum(wanted)
    for run in sorted(range(len(lengths)), key=lengths.__getitem__):
        budgets[run] = min(lengths[run], max(2 * int(free * wanted[run] / unmet / 2 + 0.49), _LEAST_NODES))
        free, unmet = free - budgets[run], unmet - wanted[run]
    return budgets


@lru_cache(maxsize=4096)
def _bin_starts(length: int, bins: int) -> Integers:
    """Narrowest at the leading edge, where the density turns sharply. The first keeps its trials."""
    if bins == length:
        return np.arange(length)
    edge = ndtri(2 / length)
    shares = ndtr(edge - 2.2 * edge * np.linspace(0, 1, bins)[:-1] ** 1.8) - 2 / length
    return np.append(0, 2 * np.arange(1, bins) + np.round(shares * (length - 2 * bins)).astype(int))


def _gauss_points(seen: Observations, edges: Integers) -> Observations:
    """The two points and weights that match each bin's first three moments of log RT."""
    count = np.diff(edges, append=len(seen.rt))
    log_rt = np.log(seen.rt)
    mean = np.add.reduceat(log_rt, edges) / count
    centred = log_rt - np.repeat(mean, count)
    squared = centred * centred
    variance = np.add.reduceat(squared, edges) / count + 1e-300
    lean = np.add.reduceat(squared * centred, edges) / count / variance / 2
    reach = np.sqrt(variance + lean**2)
    rt = np.exp(np.column_stack([mean + lean - reach, mean + lean + reach]))
    rt = rt.clip(seen.rt[edges, None], seen.rt[edges + count - 1, None])
    early = np.where(count == 1, 1.0, count * (reach + lean) / (2 * reach))
    used = np.column_stack([count > 0, count > 1]).ravel()
    points = seen.take(np.repeat(edges, 2)[used])
    return points._replace(rt=rt.ravel()[used], weight=np.column_stack([early, count - early]).ravel()[used])
