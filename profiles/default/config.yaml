# Snakemake reads this profile on every run. The command line overrides it.
cores: all
scheduler: greedy
rerun-incomplete: true
# Not `code`, which goes by the scripts' file times, so that installing again would rerun everything.
rerun-triggers: [mtime, params, input, software-env]
# A copy has new file times. Its files' contents show that they are the same.
max-checksum-file-size: 100GB
