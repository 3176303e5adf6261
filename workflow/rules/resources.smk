# Threads, memory and run time, scaled to the job. Only a cluster enforces the last two; each retry doubles them.

from math import ceil

# About 40,000 trials. A smaller fit gains less from a second core than another job would.
MB_PER_THREAD = 2
# The iterations, over all chains, that the default sampler is allowed for in a first attempt's run time.
USUAL_ITERATIONS = 20_000

FIT_JOBS = sum(
    len(fit_files(study, task, model)) for study, task in TASKS for model in SETTINGS.studies[study].tasks[task].models
)


def megabytes(files):
    """Files that do not exist yet count as nothing. Snakemake asks again once they do."""
    return sum(os.path.getsize(file) for file in files if os.path.exists(file)) / 1e6


def scaled(base, per_mb=0):
    """A resource that grows with the job's input files."""
    return lambda wildcards, input, attempt: ceil((base + per_mb * megabytes(input)) * 2 ** (attempt - 1))


def fit_effort(wildcards, input):
    """The megabytes of trials that this job fits, times the length of its chains against the default's."""
    sampler = study_of(wildcards).sampler
    length = sampler.chains * sampler.iterations / USUAL_ITERATIONS if sampler.method == "de" else sampler.ess / 400
    return megabytes(input) / len(spec_of(wildcards).fit_units) * length


def fit_threads(wildcards, input):
    """An equal share of this machine's cores, or more for a large fit, but no more than it has chains."""
    share = workflow.cores // FIT_JOBS if workflow.is_main_process and workflow.local_exec else 1
    return min(max(share, int(fit_effort(wildcards, input) / MB_PER_THREAD), 1), study_of(wildcards).sampler.chains)


def fit_minutes(wildcards, input, attempt):
    return ceil((15 + 5 * fit_effort(wildcards, input)) * 2 ** (attempt - 1))
