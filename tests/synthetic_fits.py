"""Fits whose draws are scattered around known values, for testing what is computed from fits without sampling."""

from itertools import product

import numpy as np
import pandas as pd

from lbaflow.design.design import Design
from lbaflow.observation.likelihood import Likelihood
from lbaflow.observation.simulation import simulate_trials
from lbaflow.sampling.fit import Fit
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.sampler import Sampler

TYPICAL = {"logit_guess": -4, "logit_omission": -4, "A": 0.6, "B": 0.9, "vc": 3.0, "ve": 1.2, "t0": 0.2, "sv": 0.8}


def true_values(design):
    """(subject, parameter): later parameters of a family, and later groups, are a little larger."""
    families = [parameter.key for parameter in design.parameters]
    steps = np.array([families[:j].count(family) for j, family in enumerate(families)])
    base = np.array([0.1 if parameter.is_shift else TYPICAL[parameter.key] for parameter in design.parameters])
    return base * (1 + 0.15 * steps) * (1 + 0.1 * design.subject_group[:, None])


def simulated_design(people=3, trials_per_cell=30, seed=1, **settings):
    spec = ModelSpec(**settings)
    stimuli = [f"r{k}" for k in range(spec.choices)]
    rows = [
        (f"{group}{person}", group, *levels, stimuli[trial % spec.choices], stimuli[0])
        for group, person, levels, trial in product(
            spec.groups, range(people), product(*spec.factors.values()), range(trials_per_cell)
        )
    ]
    skeleton = pd.DataFrame(rows, columns=["subject", "group", *spec.factors, "stimulus", "response"])
    design = Design.of(skeleton.assign(correct=1, rt=1.0, window_low=0.3, window_high=np.inf), spec)
    return design.with_trials(simulate_trials(design, true_values(design), np.random.default_rng(seed)))


def scattered_fit(design, values=None, *, chains=4, draws=100, seed=2, converged=True):
    rng = np.random.default_rng(seed)
    values = true_values(design) if values is None else values
    person = values * (1 + 0.02 * rng.standard_normal((chains, draws, *values.shape)))
    centres = np.array([values[design.subject_group == group].mean(axis=0) for group in range(len(design.groups))])
    location = centres * (1 + 0.03 * rng.standard_normal((chains, draws, *centres.shape)))
    scale = rng.gamma(20, 0.003, location.shape)
    location = np.where(design.shared_location, location[:, :, :1], location)
    scale = np.where(design.shared_scale, scale[:, :, :1], scale)
    sampler = Sampler() if converged else Sampler(method="de", chains=chains, iterations=2 * draws, burn_in=draws)
    log_likelihood = Likelihood(design).by_person(person)
    return Fit.of(design, (location, scale, person, log_likelihood), sampler, seed, draws, 2 * draws, converged)


def scattered_fits(design, **options):
    """One for each fit unit."""
    values = pd.DataFrame(true_values(design), index=design.subjects)
    units = [design.unit(name) for name in design.spec.fit_units]
    return [
        scattered_fit(unit, values.loc[unit.subjects].to_numpy(), seed=10 + i, **options)
        for i, unit in enumerate(units)
    ]
