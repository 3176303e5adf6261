"""The smallest bulk ESS a CPU second, burn-in included: the default sampler beside NumPyro's NUTS."""

from functools import partial

import numpy as np
from common import CASES, Row, reference_design, timed

from lbaflow.sampling.diagnostics import ess_bulk, mcse
from lbaflow.sampling.run import fit_design
from lbaflow.sampling.warm_up import compile_kernels
from lbaflow.spec.sampler import Sampler

SEEDS = range(1, 11)


def measure() -> list[Row]:
    import peer

    compile_kernels()
    rows = []
    for case in CASES:
        runs = [timed(partial(fit_design, reference_design(case), Sampler(), seed)) for seed in SEEDS]
        seconds = sum(cost.cpu for _, cost in runs)
        ours = sum(ess_bulk(fit.columns()[1]).min() for fit, _ in runs) / seconds
        own, (draws, peer_seconds) = runs[0][0].columns()[1], peer.sample(runs[0][0])
        theirs = ess_bulk(draws).min() / peer_seconds
        apart = (own.mean(axis=(0, 1)) - draws.mean(axis=(0, 1))) / np.hypot(mcse(own), mcse(draws))
        rows.append(
            {"Case": case, "CPU s to converge": seconds / len(runs), "lbaflow ESS/s": ours, "NumPyro ESS/s": theirs}
            | {
                "Ratio": ours / theirs,
                "NumPyro CPU s": peer_seconds,
                "Means apart, RMS errors": np.sqrt(np.mean(apart**2)),
            }
        )
    return rows
