"""Running either sampler to its end, with threads, progress and checkpoints."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lbaflow.design.design import Design
from lbaflow.errors import NotConvergedError
from lbaflow.observation.likelihood import Likelihood
from lbaflow.sampling import checkpoint as checkpoints
from lbaflow.sampling.auto import AutoRun
from lbaflow.sampling.de_mcmc import DeMcmcRun
from lbaflow.sampling.fit import Fit
from lbaflow.sampling.progress import describe
from lbaflow.sampling.stopping import StoppingRule
from lbaflow.simd.compiling import COMPILED
from lbaflow.sources import source_hash
from lbaflow.spec.sampler import Sampler

_SECONDS_BETWEEN_REPORTS = 5.0
# Saving, and showing progress, may each take up to this share of the time.
_SIDE_SHARE = 0.05


def fit_design(
    design: Design,
    sampler: Sampler,
    seed: int,
    *,
    threads: int = 1,
    checkpoint: Path | None = None,
    progress: Callable[[str], None] | None = None,
    rule: StoppingRule | None = None,
) -> Fit:
    """Sample the design's posterior. The draws depend on the design, the sampler and the seed alone.

    Carries on from `checkpoint` if this same run left it, and keeps it up to date. Raises NotConvergedError if the
    default sampler spends its budget.
    """
    rule = rule or StoppingRule(sampler.ess)
    with ThreadPoolExecutor(threads) as pool:
        kind = AutoRun if sampler.method == "auto" else DeMcmcRun
        run = kind(Likelihood(design), sampler, seed, rule, pool.map if threads > 1 else map)
        fingerprint = _fingerprint(design, sampler, seed, rule) if checkpoint else ""
        if checkpoint:
            run.snapshot = checkpoints.restore(checkpoint, fingerprint, run.snapshot)
        began, done_before = time.monotonic(), run.progress().done
        next_report = next_save = began + _SECONDS_BETWEEN_REPORTS
        try:
            while (fit := run.step()) is None:
                if (now := time.monotonic()) >= next_save and checkpoint:
                    checkpoints.save(checkpoint, fingerprint, run.snapshot)
                    next_save = _next_time(now)
                if now >= next_report and progress:
                    reached = run.progress()
                    progress(describe(reached, (now - began) / max(reached.done - done_before, 1)))
                    next_report = _next_time(now)
        except NotConvergedError:
            if checkpoint:
                checkpoints.save(checkpoint, fingerprint, run.snapshot)
            raise
    return fit


def _next_time(started: float) -> float:
    return started + max(_SECONDS_BETWEEN_REPORTS, (time.monotonic() - started) / _SIDE_SHARE)


def _fingerprint(design: Design, sampler: Sampler, seed: int, rule: StoppingRule) -> str:
    """All that the draws depend on. The budget is not part of it, so that a larger one carries on."""
    settings = (design.spec.model_dump_json(), design.cells, sampler.model_dump_json(exclude={"max_iterations"}))
    return repr((*settings, design.data_hash, seed, rule, source_hash(*COMPILED, "design", "observation", "sampling")))
