"""What the report asserts, and how it says so."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from people import trials_of
from synthetic_fits import scattered_fit, scattered_fits, simulated_design, true_values
from workflows import simulated_trials

import lbaflow
from lbaflow.analysis.comparison import dic_table
from lbaflow.analysis.findings import findings, needed_sds
from lbaflow.analysis.model_results import analyse
from lbaflow.analysis.records import write_results
from lbaflow.cli.draft_models import drafted_models
from lbaflow.config.schema import Study
from lbaflow.report import model_tables
from lbaflow.report.section import read_sections
from lbaflow.report.study import present_study
from lbaflow.report.tables import lay_out, markdown
from lbaflow.trials.store import Notes

SESSION = {"session": ("pre", "post")}
LABELS = "substantial|decisive|strong|positive evidence"


def scored(result, dic, error=0.5):
    return replace(result, score=result.score._replace(dic=dic, mcse=error))


def presented(folder, models, **study):
    """The study's sections, by title."""
    for name, result in models.items():
        write_results(result, folder / f"{name}.json")
    config = Study.model_validate({"tasks": {"t": {"trials": "x.csv", "models": dict.fromkeys(models)}}, **study})
    nothing = pd.DataFrame({"subject": [], "reason": [], "count": []})
    present_study(
        config, 1, {"t": {name: folder / f"{name}.json" for name in models}}, {"t": nothing}, {"t": Notes([])}, folder
    )
    return {section["title"]: section for section in read_sections(folder / "sections.json")}


@pytest.fixture(scope="module")
def rivals():
    """Of the same trials: a model with a large change in B, and one with none."""
    design = simulated_design(factors=SESSION, formulas={"B": "1 + session"})
    plain = design.of(design.trials, design.spec.model_copy(update={"formulas": {}}))
    return analyse([scattered_fit(design)]), analyse([scattered_fit(plain)])


def test_a_delay_in_one_condition_is_found_as_t0_and_nothing_else():
    trials = trials_of(15, 400)
    trials["rt"] += 0.06 * (trials["cue"] == "two")
    models = drafted_models(["cue"], fast_errors=False)[0]
    rows = lbaflow.findings(
        {name: lbaflow.fit(trials, model, factors={"cue": ["one", "two"]}) for name, model in models.items()}
    )
    (found,) = rows.query("verdict == 'difference'").to_dict("records")
    assert (found["parameter"], found["comparison"]) == ("t0", "two - one")
    assert found["hdi_low"] < 0.06 < found["hdi_high"]


def test_a_model_that_fits_about_as_well_without_the_difference_stops_the_claim(rivals):
    changing, plain = rivals
    verdicts = [
        findings({"t": {"changing": scored(changing, 0), "plain": scored(plain, behind)}}).iloc[0] for behind in (30, 5)
    ]
    assert [(row["verdict"], row["dissenting"]) for row in verdicts] == [("difference", ""), ("unclear", "plain")]


@pytest.mark.parametrize(("behind", "verdict"), [(2, "difference"), (-2, "unclear")])
def test_two_changes_that_fit_no_better_than_one_do_not_stop_its_claim(rivals, behind, verdict):
    one = rivals[0]
    rows = pd.concat([one.main_contrasts.assign(parameter=name) for name in ("sensitivity", "t0")])
    found = findings({"t": {"one": scored(one, 0), "two": scored(replace(one, main_contrasts=rows), behind)}})
    assert found["verdict"].tolist() == [verdict, "unclear", "unclear"]


def test_a_difference_must_be_clearer_the_more_are_tried(rivals):
    result = rivals[0]
    row = result.main_contrasts.assign(sd=result.main_contrasts["mean"] / (needed_sds(1) + 0.1))
    several = pd.concat([row.assign(comparison=str(k)) for k in range(5)])
    verdicts = [findings({"t": {"m": replace(result, main_contrasts=rows)}})["verdict"][0] for rows in (row, several)]
    assert verdicts == ["difference", "unclear"]


def test_one_difference_is_stated_once_and_as_the_typical_persons(rivals, tmp_path):
    section = presented(tmp_path, {"m": rivals[0]})["Findings"]
    (claim,) = [line for line in section["finding"].splitlines() if line.startswith("- ")]
    assert claim.startswith("- Caution is higher at session post than at pre")
    table = model_tables.differences_table(rivals[0])
    assert list(table.frame["Parameter"]) == ["B (and so caution)"]
    for note in (section["tables"][0]["note"], table.note, model_tables.groups_table(rivals[0]).note):
        assert "the typical person" in note


@pytest.mark.parametrize("asked", [False, True])
def test_odds_get_labels_only_if_the_study_asks(tmp_path, asked):
    design = simulated_design(groups=("a", "b"), factors=SESSION, formulas={"B": "1 + session"})
    result = analyse(scattered_fits(design), odds_labels=asked)
    sections = presented(tmp_path, {"m": scored(result, 0), "n": scored(result, 50)}, odds_labels=asked)
    tables = [markdown(lay_out(make(result))) for make in (model_tables.groups_table, model_tables.differences_table)]
    texts = [
        *tables,
        result.contrasts.to_csv(),
        *(str(sections[title]) for title in ("Findings", "Which model", "Methods")),
    ]
    assert [bool(re.search(LABELS, text)) for text in texts] == [asked] * len(texts)


@pytest.mark.parametrize(("behind", "is_bold"), [(1.0, False), (3.0, True)])
def test_no_winner_is_bold_whose_lead_is_within_its_error(rivals, tmp_path, behind, is_bold):
    presented(tmp_path, {"m": scored(rivals[0], 0), "n": scored(rivals[1], behind)})
    assert ("**" in (tmp_path / "dic_table.md").read_text()) == is_bold


@pytest.mark.parametrize(("ratio", "is_bold"), [(1.02, False), (1.5, True)])
def test_no_group_is_bold_whose_lead_is_within_its_interval(ratio, is_bold):
    design = simulated_design(groups=("a", "b"), group_sd="shared")
    values = true_values(design)[0] * ratio ** design.subject_group[:, None]
    assert model_tables.groups_table(analyse([scattered_fit(design, values)])).bold.any(axis=None) == is_bold


def test_models_that_differ_only_in_by_group_have_no_winner_and_do_not_hide_a_difference(tmp_path):
    design = simulated_design(groups=("a", "b"), group_sd="shared")
    tied = design.of(design.trials, design.spec.model_copy(update={"by_group": ()}))
    values = true_values(design)[0] * 1.5 ** design.subject_group[:, None]
    models = {
        "differ": scored(analyse([scattered_fit(design, values)]), 20),
        "same": scored(analyse([scattered_fit(tied, values)]), 0),
    }
    ranked = dic_table({"t": {name: result.score for name, result in models.items()}})
    assert ranked["preferred"].all()
    assert not ranked["strongly_worse"].any()
    sections = presented(tmp_path, models)
    assert "cannot choose among the models differ and same" in sections["Which model"]["finding"]
    assert "conditions on the people" in sections["Which model"]["warnings"][0]
    assert "**" not in (tmp_path / "dic_table.md").read_text()
    assert "Caution is higher in b than in a" in sections["Findings"]["finding"]


@pytest.mark.parametrize("by_group", [("vc", "ve"), ("A",)])
def test_a_model_that_ties_groups_neither_vetoes_nor_estimates_their_difference(by_group):
    design = simulated_design(groups=("a", "b"), group_sd="shared")
    tied = design.of(design.trials, design.spec.model_copy(update={"by_group": by_group}))
    values = true_values(design)[0] * 1.5 ** design.subject_group[:, None]
    models = {
        "free": scored(analyse([scattered_fit(design, values)]), 5),
        "tied": scored(analyse([scattered_fit(tied)]), 0),
    }
    caution = findings({"t": models}).query("parameter == 'caution'")
    assert caution[["verdict", "model"]].to_numpy().tolist() == [["difference", "free"]]
    assert "t0" not in set(models["tied"].main_contrasts["parameter"])


def test_loo_names_no_winner_among_them_either():
    trials = simulated_trials(("a", "b"))
    fits = {
        str(own): lbaflow.fit(trials, {"by_group": own}, groups=["a", "b"], sampler={"ess": 100}) for own in ([], ["B"])
    }
    assert lbaflow.loo(fits)["preferred"].all()
