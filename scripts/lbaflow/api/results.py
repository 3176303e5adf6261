"""Tables and figures from fits.

A fit is what `lbaflow.fit` returns, or the path of a .nc file that the workflow wrote, or a list of those where each
group was fitted by itself.
"""

import io
import os
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
from xarray import DataTree

from lbaflow.analysis import comparison
from lbaflow.analysis import contrasts as differences
from lbaflow.analysis.caveats import origin, with_caveats
from lbaflow.analysis.dic import score
from lbaflow.analysis.findings import findings as judged
from lbaflow.analysis.model_results import analyse
from lbaflow.analysis.summary import summarise
from lbaflow.errors import InputError
from lbaflow.sampling.fit import Fit, GroupValue
from lbaflow.sampling.storage import from_datatree, read_tree
from lbaflow.trials.store import ORIGIN

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type OneFit = DataTree | str | os.PathLike[str]
type Fitted = OneFit | Sequence[OneFit]

_PLOTS = {
    "cdf": ("predictions", "plot_cdf"),
    "people": ("predictions", "plot_people"),
    "prior_posterior": ("posteriors", "plot_prior_posterior"),
    "traces": ("chains", "plot_traces"),
    "ranks": ("chains", "plot_ranks"),
}


class _Opened(NamedTuple):
    fits: list[Fit]
    simulated: bool
    group_value: GroupValue
    odds_labels: bool

    def with_caveats(self, table: pd.DataFrame) -> pd.DataFrame:
        return with_caveats(table, self.simulated, all(fit.converged for fit in self.fits))


def _open(fitted: Fitted) -> _Opened:
    given: Any = fitted if isinstance(fitted, list | tuple) else [fitted]
    if not given or not all(isinstance(one, DataTree | str | os.PathLike) for one in given):
        raise InputError("give what lbaflow.fit returned, or the path of a fit's .nc file, or a list of those")
    trees = [one if isinstance(one, DataTree) else read_tree(one) for one in given]
    fits, recorded = [from_datatree(tree) for tree in trees], trees[0].attrs
    groups = [group for fit in fits for group in fit.design.groups]
    if len(set(groups)) < len(groups) or len({tuple(fit.design.parameter_names) for fit in fits}) > 1:
        raise InputError("a list holds one model's fits to different groups; to compare models, give {name: fit}")
    simulated = recorded.get(ORIGIN) == origin(simulated=True)
    return _Opened(fits, simulated, recorded.get("group_value", "mean"), bool(recorded.get("odds_labels")))


def _by_model(models: Mapping[str, Fitted] | Fitted) -> dict[str, _Opened]:
    named: Any = models if isinstance(models, Mapping) and not isinstance(models, DataTree) else {"model": models}
    return {name: _open(fitted) for name, fitted in named.items()}


def summary(fit: Fitted) -> pd.DataFrame:
    """As summary.csv: every location, scale, population mean and person's parameter."""
    opened = _open(fit)
    return opened.with_caveats(summarise(opened.fits))


def contrasts(fit: Fitted, group_value: GroupValue | None = None, odds_labels: bool = False) -> pd.DataFrame:
    """As contrasts.csv: differences between groups and between conditions, with HDIs and odds."""
    if group_value not in (None, "mean", "location"):
        raise InputError(f"group_value must be 'mean' or 'location', not {group_value!r}")
    opened = _open(fit)
    return opened.with_caveats(
        differences.contrasts(opened.fits, group_value or opened.group_value, odds_labels or opened.odds_labels)
    )


def dic(models: Mapping[str, Fitted] | Fitted) -> pd.DataFrame:
    """As dic.csv, for {name: fit} of models that were fitted to the same trials."""
    scores = {name: score(opened.fits, opened.simulated) for name, opened in _by_model(models).items()}
    return comparison.dic_table({"dic": scores}).drop(columns="task")


def findings(models: Mapping[str, Fitted] | Fitted) -> pd.DataFrame:
    """As findings.csv: which differences are clear, in {name: fit} of models that were fitted to the same trials."""
    fitted_models = {
        name: analyse(opened.fits, opened.group_value, opened.simulated, opened.odds_labels)
        for name, opened in _by_model(models).items()
    }
    return judged({"findings": fitted_models}).drop(columns="task")


def loo(models: Mapping[str, Fitted] | Fitted) -> pd.DataFrame:
    """As loo.csv: PSIS-LOO, for {name: fit} of models that were fitted to the same trials."""
    from lbaflow.analysis.loo import pointwise_loo
    from lbaflow.analysis.loo_comparison import loo_table

    scores = {name: pointwise_loo(opened.fits) for name, opened in _by_model(models).items()}
    return loo_table({"loo": scores}).drop(columns="task")


def plot(fit: Fitted, kind: str = "cdf", title: str = "") -> Figure:
    """One of the workflow's figures: cdf, people, prior_posterior, traces or ranks."""
    if kind not in _PLOTS:
        raise InputError(f"kind must be one of {', '.join(_PLOTS)}, not {kind!r}")
    opened, (module, function) = _open(fit), _PLOTS[kind]
    draw = getattr(import_module(f"lbaflow.figures.{module}"), function)
    figure = draw(analyse(opened.fits, opened.group_value, opened.simulated), title)
    # A notebook shows a figure that pyplot did not make only if it offers this.
    figure._repr_png_ = partial(_png, figure)
    return figure


def _png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130)
    return image.getvalue()
