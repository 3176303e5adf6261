"""A fit as an ArviZ DataTree, and as that tree's netCDF file. It holds all that is needed to analyse it again."""

import json
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from lbaflow import __version__
from lbaflow.design.design import Design
from lbaflow.errors import InputError
from lbaflow.files import atomic
from lbaflow.sampling.fit import Fit
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.sampler import Sampler

FORMAT_VERSION = 2
"""Format 1 lacks some of the model's settings, whose defaults are its values, and never has time-outs."""


def to_datatree(fit: Fit) -> xr.DataTree:
    design = fit.design
    chains, length = fit.person.shape[:2]
    coords = {"chain": np.arange(chains), "draw": np.arange(length), "subject": design.subjects}
    by_group, by_subject = ("chain", "draw", "group", "parameter"), ("chain", "draw", "subject", "parameter")
    variables = {"person": (by_subject, fit.person)}
    if design.is_hierarchical:
        variables |= {"location": (by_group, fit.location), "scale": (by_group, fit.scale)}
    attributes = {
        "format_version": FORMAT_VERSION,
        "inference_library": "lbaflow",
        "inference_library_version": __version__,
        "seed": fit.seed,
        "converged": int(fit.converged),
        "burn_in": fit.burn_in,
        "iterations": fit.iterations,
        "data_hash": design.data_hash,
        "model": design.spec.model_dump_json(),
        "sampler": fit.sampler.model_dump_json(),
        "cells": json.dumps(design.cells),
        "responses": json.dumps(design.responses),
    }
    labels = {**coords, "group": list(design.groups), "parameter": design.parameter_names}
    groups = {
        "/": xr.Dataset(attrs=attributes),
        "posterior": xr.Dataset(variables, labels, attributes),
        "sample_stats": xr.Dataset({"person_log_likelihood": (by_subject[:3], fit.log_likelihood)}, coords),
        "observed_data": _encode(design.trials),
    }
    return xr.DataTree.from_dict(groups)


def from_datatree(tree: xr.DataTree) -> Fit:
    posterior = tree.children.get("posterior", tree)
    recorded = posterior.attrs
    if recorded.get("inference_library") != "lbaflow":
        raise InputError("this is not a fit made by lbaflow")
    if recorded["format_version"] > FORMAT_VERSION:
        raise InputError(f"this fit was made by the newer lbaflow {recorded['inference_library_version']}; upgrade")
    design = Design(
        ModelSpec.model_validate_json(recorded["model"]),
        _decode(tree["observed_data"].to_dataset()),
        tuple(map(tuple, json.loads(recorded["cells"]))),
        tuple(json.loads(recorded["responses"])),
    )
    person = posterior["person"].to_numpy()
    location, scale = (
        posterior[name].to_numpy() if design.is_hierarchical else person for name in ("location", "scale")
    )
    draws = (location, scale, person, tree["sample_stats"]["person_log_likelihood"].to_numpy())
    seed, burn_in, iterations = (int(recorded[name]) for name in ("seed", "burn_in", "iterations"))
    return Fit.of(
        design,
        draws,
        Sampler.model_validate_json(recorded["sampler"]),
        seed,
        burn_in,
        iterations,
        bool(recorded["converged"]),
    )


def write_fit(fit: Fit, path: str | Path, **attributes: str) -> None:
    tree = to_datatree(fit)
    tree.attrs |= attributes
    with atomic(path) as partial:
        tree.to_netcdf(partial, engine="h5netcdf")


def read_tree(path: str | PathLike[str]) -> xr.DataTree:
    try:
        with xr.open_datatree(path, engine="h5netcdf") as tree:
            return tree.load()
    except OSError:
        raise InputError(f"{path} {'is not a netCDF file' if Path(path).exists() else 'does not exist'}") from None


def read_fit(path: str | Path) -> Fit:
    return from_datatree(read_tree(path))


def _encode(trials: pd.DataFrame) -> xr.Dataset:
    """Text is stored as codes, with its labels beside it. A column's own name may hold what netCDF forbids."""
    variables = {}
    for position, (name, column) in enumerate(trials.items()):
        values, attributes = column.to_numpy(), {"column": name}
        if not pd.api.types.is_numeric_dtype(column):
            codes, labels = pd.factorize(column, use_na_sentinel=False)
            values, attributes["labels"] = codes.astype(np.int32), json.dumps(labels.tolist())
        is_plain = str(name).isidentifier() and name != "row"
        variables[name if is_plain else f"column {position}"] = ("row", values, attributes)
    return xr.Dataset(variables)


def _decode(observed: xr.Dataset) -> pd.DataFrame:
    columns = {}
    for variable in observed.values():
        values, labels = variable.to_numpy(), variable.attrs.get("labels")
        columns[variable.attrs["column"]] = pd.Index(json.loads(labels)).take(values) if labels else values
    return pd.DataFrame(columns)
