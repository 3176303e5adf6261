"""The names of the files that present a model and a study. Imports nothing, so that a workflow can declare them."""

TABLE_FORMATS = ("csv", "md", "tex")
FIGURE_FORMATS = ("pdf", "png")
SECTIONS = "sections.json"

MODEL_TABLES = (
    "groups_table",
    "differences_table",
    "people_table",
    "priors_table",
    "convergence_table",
    "people_fit_table",
)
MODEL_FIGURES = ("cdf", "people_fit", "prior_posterior", "traces", "ranks")
STUDY_TABLES = ("dic_table", "exclusions_table")

MODEL_FILES = (
    SECTIONS,
    *(f"{name}.{suffix}" for name in MODEL_TABLES for suffix in TABLE_FORMATS),
    *(f"{name}.{suffix}" for name in MODEL_FIGURES for suffix in FIGURE_FORMATS),
)
STUDY_FILES = (SECTIONS, *(f"{name}.{suffix}" for name in STUDY_TABLES for suffix in TABLE_FORMATS))
