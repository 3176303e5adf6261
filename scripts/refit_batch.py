"""Simulates and refits a range of replicates."""

from lbaflow.steps import checkpoint_of, say, step

with step(globals()) as job:
    from pathlib import Path

    from lbaflow.csv_files import write_csv
    from lbaflow.experiments.arms import read_arm
    from lbaflow.experiments.batch import fingerprint, run_batch
    from lbaflow.sampling.storage import read_fit
    from lbaflow.sampling.warm_up import compile_kernels

    fits = [read_fit(path) for path in job.input.fits]
    arm = read_arm(job.params.arm, job.input.trials, fits)
    numbers = range(int(job.wildcards.first), int(job.wildcards.last) + 1)
    # Named by the first replicate alone and never deleted, so that a batch which grows keeps what it has.
    journal = checkpoint_of(str(Path(job.output.rows).with_name(job.wildcards.first)))
    compile_kernels(family=arm.design.spec.family)
    write_csv(run_batch(arm, numbers, journal, fingerprint(list(job.params), arm, fits), say), job.output.rows)
