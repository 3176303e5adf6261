# lbaflow: from a folder's config.yaml and trials to converged hierarchical LBA fits and a report.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"


wildcard_constraints:
    **STUDIES.wildcard_constraints(),


include: "workflow/rules/trials.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        "results/report.html",
        "results/config.yaml",


onstart:
    check_before_any_job(workflow, SETTINGS)
    launch.set_aside_old_results(workflow, SETTINGS)


onsuccess:
    launch.point_to_report(workflow)


onerror:
    launch.show_job_errors(workflow)
