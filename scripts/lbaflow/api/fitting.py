"""Simulating and fitting trials."""

import os
import sys
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lbaflow.analysis.caveats import origin
from lbaflow.api.settings import MODEL, TASK, study_of
from lbaflow.config.names import label_text
from lbaflow.config.reading import OUTCOME_COLUMNS
from lbaflow.config.task import Task
from lbaflow.design.blank import blank_trials
from lbaflow.design.design import Design
from lbaflow.errors import InputError
from lbaflow.families import DEFAULT_FAMILY, FAMILIES
from lbaflow.observation.simulation import simulate_trials
from lbaflow.sampling.run import fit_design
from lbaflow.sampling.storage import to_datatree
from lbaflow.sampling.warm_up import compile_kernels
from lbaflow.seeds import generator
from lbaflow.spec.formula import ACCUMULATOR, terms
from lbaflow.spec.model import DECLARED, EVERYBODY
from lbaflow.trials.designs import designs_of
from lbaflow.trials.formats import as_table
from lbaflow.trials.limits import MAX_TRIALS
from lbaflow.trials.preprocess import prepare
from lbaflow.trials.store import ORIGIN
from lbaflow.trials.text import levels_of, numbers

if TYPE_CHECKING:
    from xarray import DataTree

_MOST_LEVELS, _MOST_CONDITIONS = 12, 4


def fit(
    trials: pd.DataFrame,
    model: Mapping[str, Any] | None = None,
    *,
    seed: int = 1,
    threads: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> DataTree:
    """Fit a hierarchical model to a table with a row for each trial, and return an ArviZ DataTree.

    `model` maps parameters to formulas, as in a config. `settings` are the keys of a study and of a task
    in config.yaml: groups, priors, sampler, columns, choices, factors, rt_window, contaminants and so on. They have
    the same defaults as there. Without `factors`, those that the model names take every
    level found. The draws do not depend on `threads`, which is all cores by default.
    """
    if not isinstance(trials, pd.DataFrame):
        raise InputError(f"trials must be a pandas DataFrame, not {type(trials).__name__}")
    if not isinstance(model, Mapping | None):
        raise InputError(
            f"model must be a dict of formulas, such as {FAMILIES[DEFAULT_FAMILY].example('1 + emphasis')}"
        )
    table = as_table(trials.reset_index(drop=not any(trials.index.names) or trials.index.name in trials))
    study = study_of(model, {"factors": _factors_named(model or {}, trials, settings), **settings})
    task = study.tasks[TASK]
    prepared = prepare(
        {"trials": table}, task, study.groups, others=[] if "factors" in settings else _conditions(table, task)
    )
    for note in prepared.notes:
        warnings.warn(note, stacklevel=2)
    design = designs_of(study, TASK, prepared.trials)[MODEL]

    def say(text: str) -> None:
        print(f"lbaflow: {text}", file=sys.stderr, flush=True)

    if progress and len(prepared.exclusions):
        counts = prepared.exclusions.groupby("reason")["count"].sum()
        say(f"{len(prepared.trials):,} trials kept; left out: {', '.join(f'{n:,} {why}' for why, n in counts.items())}")
    if progress and (late := prepared.trials["rt"].isna().sum()):
        say(f"{late:,} of {len(prepared.trials):,} trials are time-outs, which are fitted as censored")
    compile_kernels(say if progress else None, design.spec.family)
    threads = threads or min(os.cpu_count() or 1, study.sampler.chains)
    result = fit_design(design, study.sampler, seed, threads=threads, progress=say if progress else None)
    if not result.converged:
        warnings.warn("not converged: do not rely on these draws. The default sampler runs until it is", stacklevel=2)
    tree = to_datatree(result)
    simulated = task.simulated or (ORIGIN in table and bool((table[ORIGIN] == origin(simulated=True)).all()))
    tree.attrs |= {ORIGIN: origin(simulated), "group_value": study.group_value, "odds_labels": int(study.odds_labels)}
    tree.attrs["exclusions"] = prepared.exclusions.to_json(orient="records")
    return tree


def _factors_named(model: Mapping[str, Any], table: pd.DataFrame, settings: Mapping[str, Any]) -> dict[str, list[str]]:
    named = (name for key in DECLARED for term in terms(model.get(key, 0)) for name in term)
    columns = {name: str(settings.get("columns", {}).get(name, name)) for name in named if name != ACCUMULATOR}
    return {name: _levels(table[own]) for name, own in columns.items() if own in table}


def _conditions(table: pd.DataFrame, task: Task) -> list[str]:
    """Columns that may be conditions. Every model's default window heeds them, so all get the same trials."""
    sources = map(task.source_columns, ("subject", "stimulus", "response", *OUTCOME_COLUMNS))
    ours = {name.casefold() for names in sources for name in names}
    rt = next((table[name] for name in table if name.casefold() == task.source_columns("rt")[0].casefold()), None)
    if rt is None or not table.columns.is_unique:
        return []
    sizes = {name: table[name].nunique(dropna=False) for name in table if name.casefold() not in ours}
    few = [name for name in sorted(sizes, key=sizes.__getitem__) if 1 < sizes[name] <= _MOST_LEVELS]
    times = numbers(rt)

    def follows_rt(name: str) -> bool:
        """As feedback on speed does."""
        levels = times[times > 0].groupby(table[name], dropna=False)
        return levels.ngroups < sizes[name] or levels.min().max() >= levels.quantile(0.9).min()

    return [name for name in few if not follows_rt(name)][:_MOST_CONDITIONS]


def _levels(column: pd.Series) -> list[str]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return list(map(label_text, column.cat.remove_unused_categories().cat.categories))
    return levels_of(column.dropna().drop_duplicates().sort_values(key=lambda own: own.astype(str)).map(label_text))


def simulate(
    trials_per_cell: int = 100,
    values: Mapping[str, ArrayLike] | None = None,
    *,
    model: Mapping[str, Any] | None = None,
    people: int | None = None,
    seed: int = 1,
    **settings: Any,
) -> pd.DataFrame:
    """Simulate trials, from exactly the distribution that is fitted.

    Give each parameter as a number, or as a list with a value for each person: by keyword, or in `values` where its
    name has levels. `model` and `settings` are as for `fit`, but no RT
    is cut and none is a guess unless `rt_window` or `contaminants` says so.
    """
    stated = {**(values or {}), **{name: settings.pop(name) for name in DECLARED if name in settings}}
    model = {**{key: "free" for key, own in DECLARED.items() if key in stated and own.default != "1"}, **(model or {})}
    study = study_of(model, {"rt_window": (None, None), "contaminants": None, **settings})
    spec, (low, high) = study.spec(TASK, MODEL), study.tasks[TASK].rt_window
    if isinstance(low, str) or isinstance(high, str | dict) or spec.groups != (EVERYBODY,):
        raise InputError("simulate takes numbers in rt_window, and one group at a time")
    names = Design.of(blank_trials(spec, {EVERYBODY: 1}, 1), spec).parameter_names
    if set(stated) != set(names):
        raise InputError(f"this model needs values for exactly {', '.join(names)}; given are {', '.join(stated)}")
    try:
        columns = np.broadcast_arrays(np.empty(people or 1), *(np.asarray(stated[name], float) for name in names))
    except ValueError:
        raise InputError("each value must be a number, or a list with one for each person") from None
    by_person = np.column_stack(columns[1:])
    cells = np.prod([len(levels) for levels in spec.factors.values()])
    if not 0 < len(by_person) * cells * trials_per_cell <= MAX_TRIALS:
        raise InputError(f"simulate makes 1 to {MAX_TRIALS:,} trials in all")
    design = Design.of(blank_trials(spec, {EVERYBODY: len(by_person)}, trials_per_cell, (low, high)), spec)
    for free, column in zip(design.parameters, by_person.T, strict=True):
        if not np.isfinite(column).all() or (free.prior.truncated and (column < 0).any()):
            raise InputError(f"{free.name} must be a finite number{', and not negative' * free.prior.truncated}")
    trials = simulate_trials(design, by_person, generator(seed, "simulate"))
    trials["subject"] = trials["subject"].str.removeprefix(f"{EVERYBODY}_")
    return trials[["subject", *spec.factors, "correct", "rt"]].assign(**{ORIGIN: origin(simulated=True)})
