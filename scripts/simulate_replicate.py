"""Writes the simulated trials of one replicate, exactly as its batch refits them."""

from lbaflow.steps import step

with step(globals()) as job:
    from lbaflow.analysis.caveats import origin
    from lbaflow.csv_files import write_csv
    from lbaflow.experiments.arms import read_arm
    from lbaflow.sampling.storage import read_fit

    arm = read_arm(job.params.arm, job.input.trials, [read_fit(path) for path in job.input.fits])
    replicate = arm.replicate(int(job.wildcards.number))
    write_csv(replicate.design.trials.assign(data=origin(simulated=True)), job.output.trials)
