"""A study's part of the report: its findings, which model is preferred, which trials were left out, and the methods."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from lbaflow.analysis.caveats import NOT_CONVERGED, caveats
from lbaflow.analysis.comparison import dic_table
from lbaflow.analysis.evidence import STRONG_DIC_LEAD
from lbaflow.analysis.findings import findings
from lbaflow.analysis.records import ModelResults, read_all_results, scores_of
from lbaflow.config.schema import Study
from lbaflow.report import wording
from lbaflow.report.findings import findings_section
from lbaflow.report.methods import methods
from lbaflow.report.names import SECTIONS
from lbaflow.report.published import beside_published
from lbaflow.report.ranking import dic_winners, unrankable, verdict
from lbaflow.report.section import Section, write_sections
from lbaflow.report.tables import Table
from lbaflow.trials.store import Notes


def present_study(
    study: Study,
    seed: int,
    fitted_models: Mapping[str, Mapping[str, Path]],
    exclusions: Mapping[str, pd.DataFrame],
    notes: Mapping[str, Notes],
    folder: Path,
) -> None:
    """Write the files of `names.STUDY_FILES`. Two sections lead the study in the report; the others close it."""
    results = read_all_results(fitted_models)
    dic = dic_table(scores_of(results))
    simulated = any(study.tasks[task].is_simulated for task in results)
    all_caveats = caveats(simulated, converged=not dic["status"].eq(NOT_CONVERGED).any())
    sections = [
        findings_section(findings(results), list(results), study.group_value, all_caveats),
        _comparison(dic, results, study.odds_labels, all_caveats),
    ]
    if study.published:
        sections.append(beside_published(study.published, dic, results, all_caveats))
    sections.append(_exclusions(exclusions, notes, results, caveats(simulated)))
    write_sections([*sections, methods(study, seed, results, exclusions, notes)], folder / SECTIONS)


def _comparison(
    dic: pd.DataFrame, results: Mapping[str, Mapping[str, ModelResults]], odds_labels: bool, all_caveats: Sequence[str]
) -> Section:
    frame = dic[["task", "model"]].set_axis(["Task", "Model"], axis=1)
    frame = frame.assign(
        DIC=dic["dic"], pD=dic["p_d"], **{"Monte Carlo error": dic["mcse"], "Above the lowest": dic["delta"]}
    )
    wins = dic_winners(dic)
    frame["Verdict"] = "not ruled out"
    frame["Verdict"] = frame["Verdict"].mask(dic["strongly_worse"], "clearly worse").mask(wins, "lowest")
    frame["Verdict"] += dic["negative_p_d"].map({True: "; negative pD", False: ""})
    frame["Verdict"] += dic["status"].map(lambda status: f"; {status}" * (status == NOT_CONVERGED))
    note = (
        "A task's lowest DIC is in bold if it leads every other by more than twice the Monte Carlo error. A model is "
        f"clearly worse if it also trails by more than {STRONG_DIC_LEAD}."
    )
    rescored = [
        f"In {task}, some models have a response bias, so all are scored on which response was given."
        for task, own in results.items()
        if len({one.score.outcome.names_response for one in own.values() if one.spec.choices > 2}) > 1
    ]
    outcomes = {task: {model: one.score.outcome for model, one in own.items()} for task, own in results.items()}
    bold = pd.DataFrame({"Model": wins, "DIC": wins})
    return Section(
        "Which model",
        "\n".join(_verdict(str(task), own, odds_labels) for task, own in dic.groupby("task", sort=False)),
        paragraphs=rescored,
        warnings=[*unrankable("DIC", outcomes), *_doubts(dic)],
        tables=[Table("dic_table", "Deviance information criterion (DIC) of each model.", frame, bold, note)],
        caveats=all_caveats,
    )


def _verdict(task: str, rows: pd.DataFrame, odds_labels: bool) -> str:
    if len(rows) == 1:
        return f"Task {task} has one model, {rows['model'].item()}, so there is nothing to compare."
    if rows["delta"].count() < 2:
        return f"In task {task}, too few models have a DIC to compare them."
    clear = "strong evidence" if odds_labels else "a clear lead"
    return verdict(
        "DIC", rows, rows["delta_mcse"], rows["strongly_worse"], clear, f"{STRONG_DIC_LEAD}, and twice the error,"
    )


def _doubts(dic: pd.DataFrame) -> list[str]:
    reasons = {
        "pD is negative for {}: the posterior mean describes that posterior poorly, so its DIC is unreliable. "
        "Compare with 'loo: true'.": dic["negative_p_d"],
        "DIC is undefined for {}: the posterior mean makes some trial impossible.": dic["dic"].isna(),
        "These are not converged, so their DICs are no evidence: {}.": dic["status"] == NOT_CONVERGED,
    }
    names = dic["model"] + " (" + dic["task"] + ")"
    return [text.format(wording.listing(list(names[applies]))) for text, applies in reasons.items() if applies.any()]


def _exclusions(
    exclusions: Mapping[str, pd.DataFrame],
    notes: Mapping[str, Notes],
    results: Mapping[str, Mapping[str, ModelResults]],
    own_caveats: Sequence[str],
) -> Section:
    counts = {task: _counts(exclusions[task], next(iter(own.values())).people) for task, own in results.items()}
    by_person = pd.concat(counts, names=["Task", "Person"]).fillna(0).astype(int)
    totals = by_person.groupby("Task", sort=False).sum().reset_index()
    totals.insert(1, "Person", "(everybody)")
    frame = pd.concat([totals, by_person.reset_index()], ignore_index=True)
    bold = pd.DataFrame(dict.fromkeys(frame.columns, frame.index < len(totals)))
    return Section(
        "Exclusions",
        warnings=[f"Task {task}: {note}" for task, own in notes.items() for note in own.warnings],
        tables=[Table("exclusions_table", "Rows kept, and rows left out by reason.", frame, bold)],
        caveats=own_caveats,
    )


def _counts(exclusions: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """A row for each person, even one with no trial kept, and a column for each reason."""
    by_reason = {reason: own.groupby("subject")["count"].sum() for reason, own in exclusions.groupby("reason")}
    kept = people.set_index("subject")
    time_outs = {"Kept as time-outs": kept["censored"]} if kept["censored"].any() else {}
    return pd.concat({"Kept": kept["trials"], **time_outs, **by_reason}, axis=1, sort=False)
