# Snakemake reads this profile on every run. The command line overrides it.
cores: all
scheduler: greedy
rerun-incomplete: true
