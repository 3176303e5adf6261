import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox
from PIL import Image
from synthetic_fits import scattered_fit, scattered_fits, simulated_design, true_values

from lbaflow.analysis.comparison import dic_table
from lbaflow.analysis.model_results import analyse, summarise_model
from lbaflow.analysis.records import read_all_results, scores_of
from lbaflow.config.schema import Study
from lbaflow.csv_files import read_csv, write_csv
from lbaflow.figures.chains import plot_ranks, plot_traces
from lbaflow.figures.posteriors import plot_prior_posterior
from lbaflow.figures.predictions import plot_cdf, plot_people
from lbaflow.report import checks, page
from lbaflow.report.misfit import misfit
from lbaflow.report.model import present_model
from lbaflow.report.model_tables import people_table
from lbaflow.report.names import MODEL_FILES, SECTIONS, STUDY_FILES
from lbaflow.report.section import Section, write_sections
from lbaflow.report.study import present_study
from lbaflow.report.tables import Table, latex, lay_out, markdown
from lbaflow.sampling.storage import write_fit
from lbaflow.trials.store import Notes

AWKWARD = "<b>&_%$x^$"
SESSIONS = {"session": ("pre", "post")}
DESIGNS = {
    "one person": {"people": 1},
    "one group": {"people": 4, "choices": 6},
    "tied": {"groups": ("a", "b"), "group_sd": "shared", "by_group": (), "factors": SESSIONS},
    "groups of one": {"people": 1, "groups": ("a", "b"), "factors": SESSIONS, "formulas": {"A": 0.5, "B": "session"}},
    "four groups, three factors": {
        "people": 2,
        "trials_per_cell": 8,
        "groups": ("young", "old", "<b>&_%", "a group with a needlessly long name"),
        "factors": {"size": ("8", "12", "16"), "cue": ("speed", AWKWARD), **SESSIONS},
        "formulas": {"vc": "size:cue + session", "B": "cue + accumulator", "sv": "1"},
    },
}


@pytest.mark.parametrize("name", DESIGNS)
def test_no_text_in_a_figure_overlaps_or_is_cut_off(name):
    result = analyse(scattered_fits(simulated_design(**DESIGNS[name]), draws=30, converged=False), simulated=True)
    for plot in (plot_cdf, plot_people, plot_prior_posterior, plot_traces, plot_ranks):
        figure = plot(result, f"{AWKWARD}, model with a long name")
        figure.set_dpi(300)
        renderer = FigureCanvasAgg(figure).get_renderer()
        texts = [text for text in figure.texts if text.get_text()]
        assert "simulated data; not converged" in [text.get_text() for text in texts]
        boxes = [text.get_window_extent(renderer) for text in texts]
        assert Bbox.union([figure.bbox, *boxes]).bounds == figure.bbox.bounds
        x0, y0, x1, y1 = np.array([box.padded(-1).extents for box in boxes]).T
        overlaps = np.triu((x0[:, None] < x1) & (x1[:, None] > x0) & (y0[:, None] < y1) & (y1[:, None] > y0), 1)
        assert not [(texts[i].get_text(), texts[j].get_text()) for i, j in np.argwhere(overlaps)]


def test_labels_stay_text_in_markdown_and_latex():
    frame = pd.DataFrame({"a|b": [r"[1] <b>&_%$\x*"], "DIC": [1234.56]})
    layout = lay_out(Table("t", "50%", frame, bold=pd.DataFrame({"DIC": [True]})))
    assert r"| [1] &lt;b&gt;&amp;\_%\$\\x\* | **1,234.6** |" in markdown(layout)
    assert r"| a\|b |" in markdown(layout)
    assert r"{[}1{]} \textless{}b\textgreater{}\&\_\%\$\textbackslash{}x{*} & \textbf{1,234.6} \\" in latex(layout)
    assert r"\caption{50\%}" in latex(layout)


def all_warnings(result):
    kinds = (misfit, checks.guessing, checks.leaning_on_zero, checks.gaps, checks.not_converged)
    return " ".join(text for kind in kinds for text in kind(result))


def test_a_sound_fit_draws_no_warning_and_each_fault_draws_its_own():
    design = simulated_design(trials_per_cell=200, factors=SESSIONS, formulas={"B": "session"})
    fit = scattered_fit(design)
    assert all_warnings(analyse([fit])) == ""

    slow = scattered_fit(design, true_values(design) * [1, 1, 1.4, 1, 1, 1])
    assert "misses the data in 1 of 2 cells (post)" in all_warnings(analyse([slow]))

    person = fit.person.copy()
    person[:, :, 0, 0] = np.abs(np.random.default_rng(1).normal(0, 0.2, person.shape[:2]))
    assert "leans on the bound at zero for A (1 person)" in all_warnings(analyse([replace(fit, person=person)]))

    trials = design.trials.copy()
    trials.loc[trials["subject"] == "all1", "correct"] = np.arange(400) % 2
    trials.loc[trials["subject"] == "all2", "correct"] = (np.arange(400) % 10 == 0).astype(int)
    text = all_warnings(analyse([scattered_fit(design.with_trials(trials))]))
    assert "1 person (all1) look like guessing" in text
    assert "below chance (50%) for 1 person (all2)" in text


def test_an_empty_cell_shows_as_missing_and_is_named():
    design = simulated_design(factors=SESSIONS, formulas={"B": "session"})
    trials = design.trials.query("not (subject == 'all0' and session == 'post')")
    trials = trials.query("subject != 'all1' or correct == 1").reset_index(drop=True)
    result = analyse([scattered_fit(design.with_trials(trials))])
    missing = people_table(result).frame.set_index("Person").isna().stack()
    assert list(missing[missing].index) == [("all0", "B[post]")]
    assert np.isfinite(result.score.dic)
    assert re.search(r"missing in .* \(all0\).*no errors from 1 person \(all1\)", all_warnings(result))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One model of simulated trials, not converged, taken through every step."""
    folder = tmp_path_factory.mktemp("results") / "study"
    model = folder / "task" / "model"
    settings = {"factors": {"cue": ("010", AWKWARD)}, "positive_drift": True}
    design = simulated_design(groups=("NA", "<b>&_%"), formulas={"B": "cue"}, **settings)
    paths = [model / f"{i}.nc" for i in range(2)]
    for fit, path in zip(scattered_fits(design, converged=False), paths, strict=True):
        write_fit(fit, path)
    summarise_model(paths, model, group_value="location", simulated=True)
    fitted_models = {"task": {"model": model / "model_results.json"}}
    write_csv(dic_table(scores_of(read_all_results(fitted_models))), folder / "dic.csv")
    present_model(model / "model_results.json", model, title=AWKWARD)
    published = {"source": AWKWARD, "dic": {"task": {"model": 142}}, "odds": {"task": {"model": {"B[010]": 27}}}}
    published["values"] = {"task": {"model": {"B[010]": {"NA": 0.39}}}}
    task = {"trials": "trials.csv", "simulated": True, "models": {"model": {"B": "cue"}}, **settings}
    config = Study.model_validate({"tasks": {"task": task}, "published": published})
    exclusions = pd.DataFrame({"subject": ["NA0", "gone"], "reason": ["too_fast", "no_response"], "count": [2, 7]})
    present_study(config, 1, fitted_models, {"task": exclusions}, {"task": Notes([f"A note on {AWKWARD}."])}, folder)
    write_sections([Section("Extra", "An extra finding.")], folder / "extra.json")
    models = {"task": {"model": model / SECTIONS}}
    files = page.StudyFiles(AWKWARD, folder / SECTIONS, folder / "dic.csv", models, [folder / "extra.json"])
    page.write_report([files], folder.parent / "report.html")
    return files


def test_every_declared_file_is_written_and_marked(study):
    folder = study.dic.parent
    paths = [folder / name for name in (*STUDY_FILES, "dic.csv")]
    paths += [folder / "task/model" / name for name in (*MODEL_FILES, "summary.csv", "contrasts.csv", "cdf.csv")]
    for path in paths:
        if path.suffix == ".png":
            with Image.open(path) as image:
                assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        elif path.suffix == ".pdf":
            assert path.read_bytes().startswith(b"%PDF")
        else:
            text = path.read_text(encoding="utf-8")
            assert "simulated" in text
            assert ("not converged" in text) == (path.stem != "exclusions_table")
    summary = read_csv(folder / "task/model/summary.csv")
    assert set(summary["unit"][summary["level"] == "location"]) == {"NA", "<b>&_%"}


def test_exclusions_count_people_with_no_trial_kept(study):
    table = read_csv(study.dic.with_name("exclusions_table.csv")).set_index("Person")[
        ["Kept", "too_fast", "no_response"]
    ]
    assert list(table.loc["(everybody)"]) == ["360", "2", "7"]
    assert list(table.loc["gone"]) == ["0", "0", "7"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_report_is_one_offline_file_that_leads_with_the_answers(study):
    report = Page(study.dic.parent.parent / "report.html")
    assert all(link.startswith(("#", "data:")) for link in report.links)
    assert report.tags.count("img") == 5
    assert not {"b", "script"} & set(report.tags)
    answers, _, rest = report.text.partition("Deviance information criterion")
    for expected in (AWKWARD, "Which model", "Findings", "has not converged", "An extra finding.", "A note on"):
        assert expected in answers
    for expected in (
        "cannot be equal",
        "142.0",
        "0.39",
        "normals truncated at zero",
        "4 chains of 200 iterations",
        "numba",
    ):
        assert expected in rest


def test_a_large_report_keeps_only_the_preferred_models_figures(study, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "IMAGE_BUDGET", 0)
    sections = study.models["task"]["model"]
    page.write_report([study._replace(models={"task": {"other": sections, "model": sections}})], tmp_path / "r.html")
    report = Page(tmp_path / "r.html")
    assert report.tags.count("img") == report.text.count("Left out to keep this file small") == 5
