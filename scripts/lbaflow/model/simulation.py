"""Drawing trials from exactly the distribution that the likelihood describes, window and guesses included.

RTs come from inverting the race's survivor function, so a window that few responses reach costs nothing extra.
"""

import numpy as np
import pandas as pd

from lbaflow.errors import InputError
from lbaflow.model.design import Design, response_labels
from lbaflow.model.likelihood import log_densities
from lbaflow.model.packing import CORRECT, FOREVER, Observations, guess_mass, observations_of, pack, race_of
from lbaflow.model.spec import ModelSpec
from lbaflow.numerics.arrays import Floats, Integers
from lbaflow.numerics.likelihood import NOBODY

_EARLIEST = 1e-9
# Each halves the range of log RT, which starts at most 56 wide: RTs end up right to 10 digits.
_BISECTIONS = 40


class NoResponseError(InputError):
    """Somebody's chance of responding inside their window is zero."""


def simulate_trials(design: Design, values: Floats, rng: np.random.Generator) -> pd.DataFrame:
    """The design's trials with new outcomes, for people whose parameters are values (subject, parameter)."""
    seen, order = _by_window(design)
    rt, winner = np.empty(len(order)), np.empty(len(order), np.int64)
    rt[order], winner[order] = _Simulator(design, seen, values).draw(rng)

    if design.responses:
        response = np.array(design.responses)[winner]
        return design.trials.assign(rt=rt, response=response, correct=(design.trials["stimulus"] == response) * 1)
    trials = design.trials.assign(rt=rt, correct=(winner == CORRECT) * 1)
    labels = response_labels(design.trials)
    if len(labels) != design.spec.choices:
        return trials.drop(columns="response", errors="ignore")
    # Without a bias, all wrong responses are equally likely.
    offset = np.empty(len(order), np.int64)
    offset[order] = rng.integers(1, len(labels), len(order))
    chosen = pd.Index(labels).get_indexer(pd.Index(trials["stimulus"])) + offset * (winner != CORRECT)
    return trials.assign(response=np.array(labels)[chosen % len(labels)])


def time_out_chances(design: Design, draws: Floats) -> Floats:
    """(draw, trial): the chance of no response by the end of the window, given none before its start."""
    (seen, order), guesses = _by_window(design), design.spec.contaminants
    simulator, chances = _Simulator(design, seen, draws[0]), np.empty((len(draws), len(order)))
    ends = np.maximum(seen.low, _EARLIEST), np.minimum(seen.high, FOREVER)
    for chance, values in zip(chances, draws, strict=True):
        simulator.values = values
        after_low, after_high = (
            (1 - guesses.rate if guesses else 1) * np.exp(simulator.log_race(end))
            + guess_mass(guesses, end, np.array(np.inf))
            for end in ends
        )
        chance[order] = after_high / after_low
    return chances


def _by_window(design: Design) -> tuple[Observations, Integers]:
    """In an order that does not depend on the outcomes; and each one's row."""
    unsorted = observations_of(design)
    order = unsorted._replace(winner=0 * unsorted.winner, rt=0 * unsorted.rt).order()
    return unsorted.take(order), order


class _Simulator:
    def __init__(self, design: Design, seen: Observations, values: Floats) -> None:
        self.design, self.seen, self.values = design, seen, values
        self.race = race_of(design)
        nobody = seen._replace(winner=np.full(len(seen.rt), NOBODY))
        self.packed = pack(self.race, ModelSpec(renormalise=False), nobody)

    def log_race(self, rt: Floats, winner: int = NOBODY) -> Floats:
        """For each trial, the log density that one accumulator of that racer wins at rt, or that none has yet."""
        self.packed.nodes.rt[self.packed.position] = rt
        self.packed.nodes.winner[:] = winner
        return log_densities(self.race, self.packed, self.values)

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Integers]:
        contaminants, seen = self.design.spec.contaminants, self.seen
        low, high = np.maximum(seen.low, _EARLIEST), np.minimum(seen.high, FOREVER)
        kind, timing, choice = rng.random((3, len(low)))
        log_open = self.log_race(low)
        with np.errstate(divide="ignore", invalid="ignore"):
            inside = np.maximum(-np.expm1(self.log_race(high) - log_open), 0)
            log_raced = np.log1p(-contaminants.rate if contaminants else 0) + log_open + np.log(inside)
            log_mass = np.logaddexp(log_raced, np.log(guess_mass(contaminants, low, high)))
        if not (log_mass > -np.inf).all():
            subject = self.design.subjects[seen.person[np.argmin(log_mass > -np.inf)]]
            raise NoResponseError(f"subject {subject} can never respond inside rt_window with these parameters")

        rt = self._time_of(log_open + np.log1p(-timing * inside), low, high)
        log_rates = np.column_stack([self.log_race(rt, k) for k in range(self.race.racers.shape[1])])
        if contaminants:
            is_guess = kind >= np.exp(log_raced - log_mass)
            first, last = np.maximum(low, contaminants.range[0]), np.minimum(high, contaminants.range[1])
            rt[is_guess], log_rates[is_guess] = (first + timing * (last - first))[is_guess], 0
        rates = np.exp(log_rates - log_rates.max(axis=1, keepdims=True)) * self.race.racers["count"][seen.cell]
        cumulative = rates.cumsum(axis=1)
        return rt, (cumulative[:, :-1] <= choice[:, None] * cumulative[:, -1:]).sum(axis=1)

    def _time_of(self, log_silence: Floats, early: Floats, late: Floats) -> Floats:
        for _ in range(_BISECTIONS):
            middle = np.sqrt(early * late)
            too_early = self.log_race(middle) > log_silence
            early, late = np.where(too_early, middle, early), np.where(too_early, late, middle)
        return late
