"""Samples one model's posterior for one group, for all groups together, or for everybody pooled as one group."""

from lbaflow.steps import checkpoint_of, say, step

with step(globals()) as job:
    from lbaflow.analysis.caveats import origin
    from lbaflow.config.names import file_stem
    from lbaflow.design.design import Design
    from lbaflow.sampling.run import fit_design
    from lbaflow.sampling.storage import write_fit
    from lbaflow.sampling.warm_up import compile_kernels
    from lbaflow.seeds import derive_seed
    from lbaflow.spec.model import ModelSpec
    from lbaflow.spec.sampler import Sampler
    from lbaflow.trials.store import read_trials

    names, design = job.wildcards, Design.of(read_trials(job.input.trials), ModelSpec(**job.params.spec))
    if job.params.get("pooled"):
        design, seed = design.pooled(), derive_seed(job.params.seed, "null")
    else:
        (unit,) = (unit for unit in design.spec.fit_units if file_stem(unit) == names.unit)
        design, seed = design.unit(unit), derive_seed(job.params.seed, names.study, names.task, names.model, unit)
    checkpoint = checkpoint_of(job.output.fit)
    if checkpoint.exists():
        say("found the checkpoint of an earlier run")
    compile_kernels(say, design.spec.family)
    sampler = Sampler(**job.params.sampler)
    fit = fit_design(design, sampler, seed, threads=job.threads, checkpoint=checkpoint, progress=say)
    write_fit(fit, job.output.fit, data=origin(job.params.simulated))
    if not fit.converged:
        say("WARNING: not converged. The fit is written, and marked so wherever its numbers appear")
    checkpoint.unlink(missing_ok=True)
