# lbaflow: from a folder's config.yaml and trials to converged hierarchical LBA fits and a report.

from snakemake.utils import min_version

min_version("9.27")


# Functions
include: "workflow/rules/launch.smk"
include: "workflow/rules/settings.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/arms.smk"


wildcard_constraints:
    **WILDCARDS,


# Rules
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
    check_before_any_job()
    set_aside_old_results()


onsuccess:
    point_to_report()


onerror:
    show_job_errors()
