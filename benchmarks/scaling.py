"""How the cost of converging grows with people and trials, and shrinks with cores. The trials are simulated."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
from common import Cost, Row, reference_design, timed

from lbaflow.design.blank import blank_trials
from lbaflow.design.design import Design
from lbaflow.observation.simulation import simulate_trials
from lbaflow.population.prior import draw_people
from lbaflow.sampling.fit import Fit
from lbaflow.sampling.run import fit_design
from lbaflow.sampling.warm_up import compile_kernels
from lbaflow.seeds import generator
from lbaflow.spec.model import EVERYBODY
from lbaflow.spec.sampler import Sampler

# People, trials a person, and the number of data sets that are averaged over.
SIZES = ((19, 530, 8), (190, 530, 3), (19, 5300, 3), (200, 1000, 1))


def _cost(design: Design, seed: int, threads: int = 1) -> Cost:
    compile_kernels()
    return timed(partial(fit_design, design, Sampler(), seed, threads=threads))[1]


def _in_new_process(design: Design, seed: int) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_cost, design, seed).result()


@cache
def _real_fit() -> Fit:
    return fit_design(reference_design("speed_accuracy"), Sampler(), 1)


def _simulated(people: int, trials: int, seed: int) -> Design:
    """From the population of speed_accuracy."""
    real, rng = _real_fit(), generator(seed, people, trials)
    blank = Design.of(blank_trials(real.design.spec, {EVERYBODY: people}, trials // 2, (0.3, None)), real.design.spec)
    values = draw_people(blank, real.location.mean(axis=(0, 1)), real.scale.mean(axis=(0, 1)), rng)
    return blank.with_trials(simulate_trials(blank, values, rng))


def measure_sizes() -> list[Row]:
    rows: list[Row] = []
    for people, trials, repeats in SIZES:
        costs = [_in_new_process(_simulated(people, trials, seed), seed) for seed in range(repeats)]
        seconds = np.mean([cost.cpu for cost in costs])
        rows.append(
            {"People": people, "Trials each": trials, "Data sets": repeats, "CPU s": seconds}
            | {
                "Relative": seconds / rows[0]["CPU s"] if rows else 1.0,
                "Peak MB": max(cost.megabytes for cost in costs),
            }
        )
    return rows


def measure_cores() -> list[Row]:
    cases = {"speed_accuracy": (_real_fit().design, 5), "200 people x 1,000 trials": (_simulated(200, 1000, 0), 1)}
    rows = []
    for name, (design, repeats) in cases.items():
        costs = [[_cost(design, seed, threads) for threads in (1, 2)] for seed in range(repeats)]
        one, two = np.mean([[cost.wall for cost in pair] for pair in costs], axis=0)
        peak = costs[-1][-1].megabytes
        rows.append(
            {"Case": name, "Wall s, one thread": one, "Two threads": two, "Speed-up": one / two, "Peak MB": peak}
        )
    return rows
