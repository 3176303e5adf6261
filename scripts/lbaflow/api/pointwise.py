"""The large groups that ArviZ needs for LOO and predictive plots, added to a fit on request."""

import os

import numpy as np
import xarray as xr

from lbaflow.errors import InputError
from lbaflow.observation.likelihood import Likelihood
from lbaflow.observation.simulation import simulate_trials
from lbaflow.sampling.storage import from_datatree, read_tree
from lbaflow.seeds import generator

MAX_NUMBERS = 500_000_000
_DIMENSIONS = ("chain", "draw", "row")


def with_log_likelihood(fit: xr.DataTree | str | os.PathLike[str], thin: int = 1) -> xr.DataTree:
    """The fit with a `log_likelihood` for each draw and trial. With `thin`, one draw in so many is kept."""
    tree = _thinned(fit, thin)
    opened = from_datatree(tree)
    chains, draws, _, size = opened.person.shape
    likelihood, rows = Likelihood(opened.design), opened.design.trials.groupby("subject").indices
    values = np.empty((chains * draws, len(opened.design.trials)))
    for person, subject in enumerate(opened.design.subjects):
        values[:, rows[subject]] = likelihood.pointwise(person, opened.person[:, :, person].reshape(-1, size))
    return _with_group(tree, "log_likelihood", {"rt": values})


def with_predictions(fit: xr.DataTree | str | os.PathLike[str], thin: int = 10, seed: int = 1) -> xr.DataTree:
    """The fit, thinned, with each draw's simulated `rt` and `correct` of each trial as `posterior_predictive`."""
    tree = _thinned(fit, thin)
    opened, rng = from_datatree(tree), generator(seed, "predictions")
    people = opened.person.reshape(-1, *opened.person.shape[2:])
    shape = (len(people), len(opened.design.trials))
    rt, correct = np.empty(shape), np.empty(shape, np.int8)
    for draw, values in enumerate(people):
        trials = simulate_trials(opened.design, values, rng)
        rt[draw], correct[draw] = trials["rt"], trials["correct"]
    return _with_group(tree, "posterior_predictive", {"rt": rt, "correct": correct})


def _thinned(fit: xr.DataTree | str | os.PathLike[str], thin: int) -> xr.DataTree:
    if not isinstance(fit, xr.DataTree | str | os.PathLike):
        raise InputError("give what lbaflow.fit returned, or the path of one fit's .nc file")
    if not isinstance(thin, int) or thin < 1:
        raise InputError(f"thin must be a whole number, 1 or more, not {thin!r}")
    tree = fit if isinstance(fit, xr.DataTree) else read_tree(fit)
    opened = from_datatree(tree)
    if (needed := -(-opened.person[:, :, 0, 0].size * len(opened.design.trials) // MAX_NUMBERS)) > thin:
        raise InputError(f"draws times trials would pass {MAX_NUMBERS:,}; give thin={needed} or more")
    return tree.isel(draw=slice(None, None, thin))


def _with_group(tree: xr.DataTree, name: str, variables: dict[str, np.ndarray]) -> xr.DataTree:
    coords = {dimension: tree["posterior"][dimension].to_numpy() for dimension in _DIMENSIONS[:2]}
    shape = (*map(len, coords.values()), -1)
    tree[name] = xr.Dataset({key: (_DIMENSIONS, own.reshape(shape)) for key, own in variables.items()}, coords)
    return tree
