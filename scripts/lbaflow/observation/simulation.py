"""Drawing trials from the distribution that the likelihood describes: window, guesses and time-outs included."""

import numpy as np
import pandas as pd
from scipy.special import expit

from lbaflow.design.design import Design, response_labels
from lbaflow.errors import InputError
from lbaflow.families.interface import NOBODY, implementation_of
from lbaflow.observation.layout import CORRECT, layout_of
from lbaflow.observation.likelihood import log_densities
from lbaflow.observation.packing import FOREVER, guess_mass, observations_of, pack
from lbaflow.observation.quantities import NONE
from lbaflow.simd.arrays import Floats, Integers
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.observation import GUESS, OMISSION

_EARLIEST = 1e-9


class NoResponseError(InputError):
    """Somebody's chance of responding inside their window is zero."""


def simulate_trials(design: Design, values: Floats, rng: np.random.Generator) -> pd.DataFrame:
    """The design's trials with new outcomes, for people whose parameters are values (subject, parameter)."""
    simulator = _Simulator(design, values)
    order = simulator.order
    rt, outcome = np.empty(len(order)), np.empty(len(order), np.int64)
    rt[order], outcome[order] = simulator.draw(rng)

    if design.responses:
        response = np.where(outcome == NOBODY, "", np.array(design.responses)[outcome])
        return design.trials.assign(rt=rt, response=response, correct=(design.trials["stimulus"] == response) * 1)
    trials = design.trials.assign(rt=rt, correct=(outcome == CORRECT) * 1)
    labels = response_labels(design.trials)
    if len(labels) != design.spec.choices:
        return trials.drop(columns="response", errors="ignore")
    # Without a bias, all wrong responses are equally likely.
    offset = np.empty(len(order), np.int64)
    offset[order] = rng.integers(1, len(labels), len(order))
    chosen = pd.Index(labels).get_indexer(pd.Index(trials["stimulus"])) + offset * (outcome != CORRECT)
    return trials.assign(response=np.where(outcome == NOBODY, "", np.array(labels)[chosen % len(labels)]))


def time_out_chances(design: Design, draws: Floats) -> Floats:
    """(draw, trial): the chance of no response by the end of the window, given none before its start."""
    simulator = _Simulator(design, draws[0])
    chances = np.empty((len(draws), len(simulator.order)))
    for chance, values in zip(chances, draws, strict=True):
        simulator.values = values
        chance[simulator.order] = np.exp(simulator.log_after(simulator.high) - simulator.log_after(simulator.low))
    return chances


class _Simulator:
    """It takes the trials in an `order` that does not depend on their outcomes."""

    def __init__(self, design: Design, values: Floats) -> None:
        self.design, self.values, self.layout = design, values, layout_of(design)
        seen = observations_of(design)
        seen = seen._replace(outcome=np.full(len(seen.rt), NOBODY), rt=0 * seen.rt)
        self.order = seen.order()
        self.seen = seen.take(self.order)
        self.low, self.high = np.maximum(self.seen.low, _EARLIEST), np.minimum(self.seen.high, FOREVER)
        family_alone = self.layout._replace(rates=np.full_like(self.layout.rates, NONE))
        self.packed = pack(family_alone, ModelSpec(renormalise=False), self.seen)

    def log_density(self, rt: Floats, outcome: int = NOBODY) -> Floats:
        """For each trial, the family's log density of one such response at rt, or its log survivor function."""
        self.packed.nodes.rt[self.packed.position] = rt
        self.packed.nodes.outcome[:] = outcome
        return log_densities(self.layout.model, self.packed, self.values)

    def _rate(self, key: str, stated: float | str | None) -> Floats | float:
        design = self.design
        if key not in design.spec.declared:
            return float(stated or 0)
        cells = (dict(zip(design.cell_columns, levels, strict=True)) for levels in design.cells)
        return expit(np.array([design.value(self.values, key, cell) for cell in cells]))[
            self.seen.cell, self.seen.person
        ]

    @property
    def guess_rate(self) -> Floats | float:
        guesses = self.design.spec.contaminants
        return self._rate(GUESS.name, guesses.rate if guesses else 0)

    @property
    def omission_rate(self) -> Floats | float:
        return self._rate(OMISSION.name, self.design.spec.omissions)

    @np.errstate(divide="ignore")
    def log_after(self, time: Floats) -> Floats:
        """The chance of no response by then."""
        guessing, omitting = self.guess_rate, self.omission_rate
        late_guess = guess_mass(self.design.spec.contaminants, time, np.inf, guessing)
        attended = np.logaddexp(np.log1p(-guessing) + self.log_density(time), np.log(late_guess))
        return np.logaddexp(np.log(omitting), np.log1p(-omitting) + attended)

    @np.errstate(divide="ignore", invalid="ignore")
    def draw(self, rng: np.random.Generator) -> tuple[Floats, Integers]:
        spec, low, high = self.design.spec, self.low, self.high
        kind, timing, choice = rng.random((3, len(low)))
        log_open = self.log_density(low)
        inside = np.nan_to_num(np.maximum(-np.expm1(self.log_density(high) - log_open), 0))
        log_decided = np.log1p(-self.guess_rate) + log_open + np.log(inside)
        log_mass = np.logaddexp(log_decided, np.log(guess_mass(spec.contaminants, low, high, self.guess_rate)))
        if not (log_mass > -np.inf).all():
            subject = self.design.subjects[self.seen.person[np.argmin(log_mass > -np.inf)]]
            raise NoResponseError(f"subject {subject} can never respond inside rt_window with these parameters")

        responses, simulate = self.layout.responses[self.seen.cell], implementation_of(spec.family).simulate
        rt, log_rates = simulate(self.log_density, responses.shape[1], log_open + np.log1p(-timing * inside), low, high)
        if spec.contaminants:
            is_guess = kind >= np.exp(log_decided - log_mass)
            first, last = np.maximum(low, spec.contaminants.range[0]), np.minimum(high, spec.contaminants.range[1])
            rt[is_guess], log_rates[is_guess] = (first + timing * (last - first))[is_guess], 0
        cumulative = (np.exp(log_rates - log_rates.max(axis=1, keepdims=True)) * responses).cumsum(axis=1)
        outcome = (cumulative[:, :-1] <= choice[:, None] * cumulative[:, -1:]).sum(axis=1)
        if spec.time_outs == "censored":
            is_late = np.log(rng.random(len(low))) < self.log_after(high) - self.log_after(low)
            rt[is_late], outcome[is_late] = np.nan, NOBODY
        return rt, outcome
