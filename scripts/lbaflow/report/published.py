"""Published figures beside ours."""

from collections.abc import Mapping, Sequence

import pandas as pd

from lbaflow.analysis.records import ModelResults
from lbaflow.config.published import Published
from lbaflow.report import wording
from lbaflow.report.ranking import dic_winners
from lbaflow.report.section import Section
from lbaflow.report.tables import Table


def beside_published(
    published: Published, dic: pd.DataFrame, results: Mapping[str, Mapping[str, ModelResults]], caveats: Sequence[str]
) -> Section:
    tables = [_dics(published, dic)] if published.dic else []
    rows = [
        {"Task": task, "Model": model} | row
        for task, own in results.items()
        for model, fitted in own.items()
        for row in _values(published, task, model, fitted)
    ]
    if rows:
        note = "Odds are X to 1, between the first two groups, in whichever direction is favoured."
        tables.append(
            Table("published_values", "Published group values and odds, and ours.", pd.DataFrame(rows), note=note)
        )
    fitted_models = [fitted for own in results.values() for fitted in own.values()]
    paragraphs = [f"Source: {published.source}", _why_not_equal(fitted_models), *filter(None, [published.note])]
    return Section("Beside the published results", paragraphs=paragraphs, tables=tables, caveats=caveats)


def _dics(published: Published, dic: pd.DataFrame) -> Table:
    theirs = pd.Series(
        [published.dic.get(task, {}).get(model) for task, model in zip(dic["task"], dic["model"], strict=True)],
        dtype=float,
    )
    above = theirs - theirs.groupby(dic["task"]).transform("min")
    frame = pd.DataFrame(
        {
            "Task": dic["task"],
            "Model": dic["model"],
            "Published DIC": theirs,
            "Above the lowest, published": above,
            "Our DIC": dic["dic"],
            "Above the lowest, ours": dic["delta"],
        }
    )
    bold = pd.DataFrame({"Published DIC": above == 0, "Our DIC": dic_winners(dic)})
    caption = "Published DICs, and ours. The lowest is in bold, ours only if its lead is beyond its error."
    return Table("published_dic", caption, frame, bold)


def _values(published: Published, task: str, model: str, fitted: ModelResults) -> list[dict[str, object]]:
    values, odds = published.values.get(task, {}).get(model, {}), published.odds.get(task, {}).get(model, {})
    means = fitted.groups.set_index(["parameter", "group"])["mean"].to_dict()
    between = fitted.contrasts[fitted.contrasts["kind"] == "group"]
    first_pair = between[between["group"].isin(fitted.spec.groups[:2])]
    our_odds = {
        row["parameter"]: wording.odds(row["log_odds"], row["is_bound"]) for row in first_pair.to_dict("records")
    }
    rows = []
    for parameter in {**values, **odds}:
        row: dict[str, object] = {"Parameter": parameter}
        for group in fitted.spec.groups if values else ():
            row[f"{group}, published"] = values.get(parameter, {}).get(group)
            row[f"{group}, ours"] = means.get((parameter, group))
        rows.append(
            row | ({"Odds, published": odds.get(parameter), "Odds, ours": our_odds.get(parameter)} if odds else {})
        )
    return rows


def _why_not_equal(fitted_models: Sequence[ModelResults]) -> str:
    reasons = []
    if any(fitted.score.simulated for fitted in fitted_models):
        reasons.append("Our trials are simulated, and are not the published study's.")
    reasons.append("DIC grows with the number of trials, so only the order of the models can be compared.")
    if any(fitted.spec.renormalise for fitted in fitted_models):
        reasons.append("Our likelihood is renormalised to the RTs that were kept, which changes DIC and the estimates.")
    reasons.append("Any two runs of a sampler also differ by Monte Carlo error.")
    return f"The two cannot be equal, and are shown for orientation only. {' '.join(reasons)}"
