"""The names of the files that present models, studies and experiments. Light, so that a workflow can declare them."""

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


def shown_files(tables: tuple[str, ...], figures: tuple[str, ...] = ()) -> tuple[str, ...]:
    return (
        *(f"{name}.{suffix}" for name in tables for suffix in TABLE_FORMATS),
        *(f"{name}.{suffix}" for name in figures for suffix in FIGURE_FORMATS),
    )


MODEL_FILES = (SECTIONS, *shown_files(MODEL_TABLES, MODEL_FIGURES))
STUDY_FILES = (SECTIONS, *shown_files(STUDY_TABLES))
