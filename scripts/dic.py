"""Compares a study's models by DIC, and says which differences they agree on."""

from lbaflow.steps import nested, step

with step(globals()) as job:
    from lbaflow.analysis.comparison import dic_table
    from lbaflow.analysis.findings import findings
    from lbaflow.analysis.records import read_all_results, scores_of
    from lbaflow.csv_files import write_csv

    results = read_all_results(nested(job.params.models, job.input.fitted_models))
    write_csv(dic_table(scores_of(results)), job.output.dic)
    write_csv(findings(results), job.output.findings)
