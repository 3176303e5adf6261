"""Joins an experiment's batches into one table."""

from lbaflow.steps import step

with step(globals()) as job:
    import pandas as pd

    from lbaflow.analysis.caveats import origin
    from lbaflow.csv_files import read_csv, write_csv

    write_csv(pd.concat(map(read_csv, job.input.batches)).assign(data=origin(simulated=True)), job.output.rows)
