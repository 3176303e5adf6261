"""The names of the files that present models, studies and experiments. Light, so that a workflow can declare them."""

from typing import NamedTuple

TABLE_FORMATS = ("csv", "md", "tex")
FIGURE_FORMATS = ("pdf", "png")
SECTIONS = "sections.json"

MODEL_TABLES = (
    "groups_table",
    "differences_table",
    "people_table",
    "priors_table",
    "convergence_table",
    "shape_table",
    "people_fit_table",
)
MODEL_FIGURES = ("cdf", "people_fit", "prior_posterior", "traces", "ranks")
STUDY_TABLES = ("findings_table", "dic_table", "exclusions_table")


def _files(tables: tuple[str, ...], figures: tuple[str, ...] = ()) -> tuple[str, ...]:
    return (
        *(f"{name}.{suffix}" for name in tables for suffix in TABLE_FORMATS),
        *(f"{name}.{suffix}" for name in figures for suffix in FIGURE_FORMATS),
    )


class ExperimentFiles(NamedTuple):
    rows: str
    """What each replicate found."""
    numbers: str
    """The summary of those."""
    shown: tuple[str, ...]


MODEL_FILES = (SECTIONS, *_files(MODEL_TABLES, MODEL_FIGURES))
STUDY_FILES = (SECTIONS, *_files(STUDY_TABLES))
EXPERIMENT_FILES = {
    "power": ExperimentFiles("log_odds.csv", "rates.csv", _files(("densities", "rates_table"), ("log_odds",))),
    "planning": ExperimentFiles("log_odds.csv", "power_curves.csv", _files(("smallest_designs",), ("power_curves",))),
    "calibration": ExperimentFiles("ranks.csv", "uniformity.csv", _files((), ("rank_ecdfs",))),
    "recovery": ExperimentFiles("estimates.csv", "recovery.csv", _files(("recovery_table",), ("recovery",))),
    "model_recovery": ExperimentFiles("dic.csv", "picks.csv", _files(("model_recovery_table",))),
}
