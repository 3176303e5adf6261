"""Compiling the default sampler ahead of the jobs that need it, so that they do not each do so."""

import fcntl
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from lbaflow.design.design import Design
from lbaflow.families import DEFAULT_FAMILY
from lbaflow.observation.likelihood import Likelihood
from lbaflow.sampling import chains
from lbaflow.simd.compiling import cache_folder
from lbaflow.spec.model import EVERYBODY, ModelSpec


def compile_kernels(progress: Callable[[str], None] | None = None, family: str = DEFAULT_FAMILY) -> None:
    """One compiled sampler serves every model and design of a family. This is quick if it is in the cache already."""
    columns = {"subject": "1", "group": EVERYBODY, "correct": 1, "window_low": 0.0, "window_high": np.inf}
    likelihood = Likelihood(Design.of(pd.DataFrame({"rt": [0.5, 0.6, 0.8], **columns}), ModelSpec(family=family)))
    if progress and not any(cache_folder().glob("sweep.advance*")):
        progress("compiling the sampler, once for this installation; it takes under a minute")
    with (cache_folder() / "lock").open("w") as lock:
        # Some cluster file systems have no locks. Jobs there compile side by side, which only wastes time.
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
        chains.advance(likelihood, chains.start(likelihood, chains=2, seed=0), length=0)
