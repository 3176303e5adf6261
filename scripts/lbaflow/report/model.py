"""One model's part of the report: what it finds, how it fits, and whether to trust it."""

from pathlib import Path

from lbaflow.analysis.records import ModelResults, read_results
from lbaflow.figures.chains import plot_ranks, plot_traces
from lbaflow.figures.posteriors import plot_prior_posterior
from lbaflow.figures.predictions import plot_cdf, plot_people
from lbaflow.report import checks, model_tables
from lbaflow.report.misfit import misfit
from lbaflow.report.names import SECTIONS
from lbaflow.report.section import Picture, Section, write_sections


def present_model(fitted: Path, folder: Path, *, title: str) -> None:
    """Write the files of `names.MODEL_FILES`."""
    result = read_results(fitted)
    write_sections([_estimates(result), _fit(result, title), _sampling(result, title)], folder / SECTIONS)


def _estimates(fitted: ModelResults) -> Section:
    tables = (model_tables.groups_table, model_tables.differences_table, model_tables.people_table)
    about = "These come from this model alone, and are not corrected for the number of comparisons."
    return Section("Estimates", paragraphs=[about], tables=[table(fitted) for table in tables], caveats=fitted.caveats)


def _fit(fitted: ModelResults, title: str) -> Section:
    missed = misfit(fitted)
    cdf = (
        "Defective CDFs, pooled over people. Circles are the data at the 10, 30, 50, 70 and 90% quantiles (the median "
        "alone for fewer than five trials): filled for correct responses, open for errors. Solid and dashed lines are "
        "their posterior predictions."
    )
    return Section(
        "Fit to the data",
        "The predictions depart from the data."
        if missed
        else "The predictions match the data, within chance or a small margin.",
        warnings=[*missed, *checks.guessing(fitted), *checks.gaps(fitted)],
        pictures=[
            Picture("cdf", cdf, plot_cdf(fitted, title)),
            Picture("people_fit", "The same for each person, pooled over conditions.", plot_people(fitted, title)),
        ],
        tables=[model_tables.shape_table(fitted), model_tables.people_fit_table(fitted)],
        caveats=fitted.caveats,
    )


def _sampling(fitted: ModelResults, title: str) -> Section:
    rows = fitted.convergence
    finding = (
        f"{'Converged' if fitted.score.converged else 'Not converged'}: the highest R-hat is "
        f"{rows['r_hat'].max():.4f}, and the lowest effective sample size is "
        f"{fitted.lowest_ess:,.0f}."
    )
    traces = (
        "Traces after burn-in, thinned. For each fit: its log likelihood, its locations and scales (those with the "
        "highest R-hat, if there are too many), and the people's parameters with the highest R-hat."
    )
    ranks = "Ranks of the same quantities, a strip for each chain. Chains that agree are flat, at the grey lines."
    return Section(
        "Sampling and priors",
        finding,
        warnings=[*checks.not_converged(fitted), *checks.leaning_on_zero(fitted)],
        tables=[model_tables.convergence_table(fitted), model_tables.priors_table(fitted)],
        pictures=[
            Picture("prior_posterior", "Priors against posteriors.", plot_prior_posterior(fitted, title)),
            Picture("traces", traces, plot_traces(fitted, title)),
            Picture("ranks", ranks, plot_ranks(fitted, title)),
        ],
        caveats=fitted.caveats,
    )
