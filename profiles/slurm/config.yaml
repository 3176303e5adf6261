# Each job goes to SLURM with the threads, memory and run time that its rule works out. See docs/cluster.md.
executor: slurm
jobs: 200
retries: 2
keep-going: true
rerun-incomplete: true
# Not `code`, which goes by the scripts' file times, so that installing again would rerun everything.
rerun-triggers: [mtime, params, input, software-env]
# A copy has new file times. Its files' contents show that they are the same.
max-checksum-file-size: 100GB
scheduler: greedy
latency-wait: 60

# No more than the CPUs of the partition's nodes: a job that asks for more never starts.
max-threads: 8

# squeue needs no accounting database, unlike the default, sacct.
slurm-status-command: squeue

# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
