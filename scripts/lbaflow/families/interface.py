"""What the observation layer and the sampler ask of a family's numerical side."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

import numpy as np

from lbaflow.simd.arrays import Floats, Records
from lbaflow.simd.compiling import dispatched
from lbaflow.simd.lanes import Lanes

NOBODY = -1
"""In place of an outcome: no response yet."""
BLOCK = 12
"""Vectors that go through each stage together."""


class Density(NamedTuple):
    """mantissa x exp(log_scale)."""

    mantissa: Lanes
    log_scale: Lanes


class Outcome(NamedTuple):
    """Something that can happen in a cell: so many responses that the model does not tell apart."""

    condition: Mapping[str, str]
    is_correct: bool
    responses: int


class Kernel(Protocol):
    """A named tuple whose methods numba compiles. Values reach it as `quantities`, and slopes leave it as `sums`."""

    def room(self, with_slopes: bool) -> int:
        """How many numbers of scratch space it needs."""

    def prepare(self, quantities: Floats, room: Floats) -> None:
        """Once for each evaluation."""

    def densities(
        self, vectors: Records, rt: Floats, outcome: Floats, room: Floats, with_slopes: bool, out: Floats
    ) -> None:
        """For up to BLOCK vectors, put the Density of one such response; for NOBODY, the survivor function."""

    def add_slopes(self, cell: int, weight: Lanes, place: int, room: Floats, sums: Floats) -> None:
        """Add the weighted slopes of that vector's log densities to `sums`, which has a vector for each quantity."""


room, prepare, densities, add_slopes = map(dispatched, ("room", "prepare", "densities", "add_slopes"))


class Implementation(Protocol):
    def kernel(
        self,
        cells: Sequence[Sequence[Outcome]],
        quantity: Callable[[str | float, Mapping[str, str]], int],
        positive_drift: bool,
    ) -> Any:
        """A Kernel. `quantity` gives the place of a parameter's value in a condition, or of a constant."""

    def initial_values(self, start: Floats, median: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        """Rough, random values under which responses begin after `start`, and have about that median."""

    def simulate(
        self,
        log_density: Callable[[Floats, int], Floats],
        outcomes: int,
        log_survivor: Floats,
        early: Floats,
        late: Floats,
    ) -> tuple[Floats, Floats]:
        """RTs between the limits at which the survivor function has these values, and each outcome's log rate then."""


def implementation_of(family: str) -> Implementation:
    """Imported only now, so that nobody waits for a family that they do not fit."""
    return cast(Implementation, import_module(f"lbaflow.families.{family}.implementation"))
