"""What counts as converged, and how far a fit is from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lbaflow.sampling.diagnostics import ess_bulk, ess_tail, r_hat, rough_r_hat
from lbaflow.sampling.fit import Fit, GroupValue
from lbaflow.simd.arrays import Floats, Integers

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

_COLUMNS_A_TASK = 32
# Where the columns, worst first, are cut into rounds of judging.
_SUSPECTS = (8, 32)


@dataclass(frozen=True)
class StoppingRule:
    """Every quantity needs R-hat below `r_hat`, and bulk and tail ESS of at least `ess`."""

    ess: int
    r_hat: float = 1.01
    focus: GroupValue | None = None
    """If set, only the groups' values of this kind need that. All else needs R-hat below `other_r_hat`."""
    other_r_hat: float = 1.05

    def draws_needed(self, fit: Fit, run: Map = map) -> Floats:
        """For each of the fit's columns, about how many times as many draws it needs. Below 1, it has converged."""
        draws, strict = self._watched(fit)
        return self._draws_needed(draws, strict, np.arange(len(strict)), run)

    def most_draws_needed(self, fit: Fit, run: Map = map) -> float:
        """Below 1 only if every column's is. Columns that look worst at a glance go first, and often settle it."""
        draws, strict = self._watched(fit)
        order = np.argsort((1 - rough_r_hat(draws)) / self._allowance(strict), kind="stable")
        worst = 0.0
        for columns in np.split(order, _SUSPECTS):
            if worst < 1 and len(columns):
                worst = max(worst, self._draws_needed(draws, strict, columns, run).max())
        return worst

    def _watched(self, fit: Fit) -> tuple[Floats, NDArray[np.bool_]]:
        """The fit's columns, and which must meet the whole rule."""
        labels, draws = fit.columns()
        return draws, np.array(
            [self.focus in (None, label.level) or not fit.design.is_hierarchical for label in labels]
        )

    def _allowance(self, strict: NDArray[np.bool_]) -> Floats:
        return np.where(strict, self.r_hat, self.other_r_hat) - 1

    def _draws_needed(self, draws: Floats, strict: NDArray[np.bool_], columns: Integers, run: Map) -> Floats:
        def of_columns(some: Integers) -> Floats:
            result = (r_hat(draws[:, :, some]) - 1) / self._allowance(strict[some])
            watched = draws[:, :, some[strict[some]]]
            by_size = self.ess / np.minimum(ess_bulk(watched), ess_tail(watched))
            result[strict[some]] = np.maximum(result[strict[some]], by_size)
            return np.nan_to_num(result, nan=np.inf, posinf=np.inf)

        return np.concatenate(list(run(of_columns, np.array_split(columns, -(-len(columns) // _COLUMNS_A_TASK)))))
