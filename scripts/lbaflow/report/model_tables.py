"""The tables of one model."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lbaflow.analysis.records import ModelResults
from lbaflow.report import wording
from lbaflow.report.tables import Table
from lbaflow.spec.formula import terms
from lbaflow.spec.model import ModelSpec

SHAPES = {
    "error_speed": "Speed of errors",
    "leading_edge": "Leading edge",
    "slow_tail": "Slow tail",
    "time_outs": "Time-outs",
}
ODDS_NOTE = (
    "Odds are X to 1 for the favoured sign, taking for granted that there is a difference, so they are no Bayes "
    "factor. > marks a bound: the draws cannot resolve odds beyond it."
)
LABELS_NOTE = (
    " They are called positive evidence above 3, substantial above 10, strong above 30 and decisive above 100."
)


def groups_table(fitted: ModelResults) -> Table:
    """Each group's values; with two groups, also the odds that they differ."""
    groups, estimates = fitted.spec.groups, fitted.groups
    frame = pd.DataFrame({"Parameter": estimates["parameter"].unique()})
    for group, own in estimates.groupby("group", sort=False):
        frame[f"{group}: estimate"], frame[f"{group}: 95% HDI"] = own["mean"].to_numpy(), _intervals(own)
    between = fitted.contrasts[fitted.contrasts["kind"] == "group"]
    clear = between[between["reliable"].astype(bool)]
    leads = Counter(
        zip(clear["parameter"], clear["group"].where(clear["mean"] > 0, clear["baseline_group"]), strict=True)
    )
    bold = pd.DataFrame(
        {
            f"{group}: estimate": [leads[name, group] == len(groups) - 1 for name in frame["Parameter"]]
            for group in groups
        }
    )
    whose = wording.GROUP_VALUES[fitted.group_value] if fitted.has_population else "each person"
    note = f"Estimates are those of {whose}. {_glossary(fitted)}"
    note += f" Drifts vary from trial to trial as {drift_convention(fitted.spec)}."
    if len(groups) > 1:
        note += (
            " A value is in bold if it is above every other group's, with 95% HDIs of the differences that exclude 0."
        )
    else:
        frame.columns = ["Parameter", "Estimate", "95% HDI"]
    if len(groups) == 2:
        odds = _odds_columns(fitted, between).set_axis(between["parameter"]).reindex(frame["Parameter"])
        frame = pd.concat([frame, odds.reset_index(drop=True)], axis=1)
        note += f" {ODDS_NOTE}{LABELS_NOTE * fitted.odds_labels}"
    return Table("groups_table", "Group values, with caution and sensitivity.", frame, bold, note)


def differences_table(fitted: ModelResults) -> Table:
    rows = _merged(fitted.contrasts)
    if len(rows) > 100:  # the report shows only the top of a long table
        rows = rows.sort_values("reliable", ascending=False, kind="stable", ignore_index=True)
    columns = {
        "Parameter": rows["parameter"],
        "Effect": [
            {"group": "group", "factor": factor, "interaction": f"group x {factor}"}[kind]
            for kind, factor in zip(rows["kind"], rows["factor"], strict=True)
        ],
        "Difference": [
            comparison + f", in {group}" * (kind == "factor" and len(fitted.spec.groups) > 1)
            for kind, comparison, group in zip(rows["kind"], rows["comparison"], rows["group"], strict=True)
        ],
        "Estimate": rows["mean"],
        "95% HDI": _intervals(rows),
    }
    frame = pd.concat([pd.DataFrame(columns), _odds_columns(fitted, rows)], axis=1)
    note = (
        f"Each is that of {wording.GROUP_VALUES[fitted.group_value]}. "
        * fitted.has_population
        + "Bold intervals exclude 0. A change that is given without the levels of the other factors is the same at "
        f"all of them, or their average. {ODDS_NOTE}{LABELS_NOTE * fitted.odds_labels}"
    )
    caption = "Differences between groups, between conditions, and between groups' changes."
    return Table("differences_table", caption, frame, pd.DataFrame({"95% HDI": rows["reliable"]}), note)


def _merged(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for a parameter and the derived measures that differ by exactly as much."""
    if rows.empty:
        return rows
    same = rows.groupby([rows["comparison"], rows["group"], rows["mean"].round(10)])["parameter"]
    names = same.transform(lambda own: own.iloc[0] + f" (and so {wording.listing(list(own)[1:], 2)})" * (len(own) > 1))
    return rows.assign(parameter=names)[same.cumcount() == 0].reset_index(drop=True)


def shape_table(fitted: ModelResults) -> Table:
    cells = fitted.cells
    frame = pd.DataFrame({"Group": cells["group"], "Condition": cells["condition"].map(", ".join)})
    frame = frame.loc[:, [len(fitted.spec.groups) > 1, bool(fitted.spec.factors)]]
    for feature, heading in SHAPES.items():
        seen, expected, _ = np.array(cells[feature].tolist(), float).T
        if feature != "time_outs" or not np.isnan(seen).all():
            frame[heading], frame[f"{heading}, model"] = seen, expected
    note = (
        "Times are in seconds, after scaling each person's RTs to their condition's median. The speed of errors is "
        "their median less that of correct responses, and needs ten of each. The leading edge and the slow tail are "
        "the 5% and 95% quantiles. Time-outs are a share of the trials."
    )
    return Table("shape_table", "Where a model most often misses: the data beside the predictions.", frame, note=note)


def people_table(fitted: ModelResults) -> Table:
    own = fitted.summary[fitted.summary["level"] == "person"]
    means = own.set_index(["unit", "parameter"])["mean"]
    means = means.mask(means.index.isin(list(fitted.uninformed.itertuples(index=False, name=None))))
    wide = means.unstack().reindex(index=fitted.people["subject"], columns=own["parameter"].unique())
    for name in wide.columns[wide.columns.str.fullmatch(r"logit_[a-z]+(\[.*)?")]:
        wide = wide.assign(**{name: 1 / (1 + np.exp(-wide[name]))}).rename(columns={name: name.removeprefix("logit_")})
    frame = pd.concat([_who(fitted), wide.reset_index(drop=True)], axis=1)
    note = "A dash marks a parameter of a condition in which the person has no trial." * bool(len(fitted.uninformed))
    note += " Trials are responses, without time-outs." * bool(fitted.people["censored"].any())
    note += " Shares are averaged as logits, so they lie below a plain mean." * bool(
        own["parameter"].str.startswith("logit_").any()
    )
    return Table("people_table", "Each person's posterior means.", frame, note=note.strip())


def priors_table(fitted: ModelResults) -> Table:
    priors = {name: fitted.spec.prior(name) for name in used_priors(fitted)}
    frame = pd.DataFrame(
        [(name, *map(float, (*prior.location, *prior.scale)), prior.truncated) for name, prior in priors.items()],
        columns=["Parameter", "Location: mean", "Location: SD", "Scale: shape", "Scale: rate", "Truncated at 0"],
    )
    timed = wording.listing([key for key, own in fitted.spec.declared.items() if own.scales_with_time])
    note = (
        "People's values are normal around a location, with a scale. Locations have normal priors, and scales gamma "
        "priors, the same in every group and condition. A person who is fitted alone has the locations' priors. "
        f"Those of {timed} are in seconds; any that the config does not state were stretched to the task's time "
        f"scale, {fitted.spec.time_scale:g}."
    )
    return Table("priors_table", "Priors.", frame, note=note)


def convergence_table(fitted: ModelResults) -> Table:
    rows = fitted.convergence
    frame = pd.DataFrame(
        {
            "Fit": rows["fit"],
            "Status": rows["status"],
            "Chains": rows["chains"],
            "Iterations": rows["iterations"],
            "Burn-in": rows["burn_in"],
            "Draws kept": rows["draws"],
            "Highest R-hat": rows["r_hat"].map("{:.4f}".format),
            "Lowest bulk ESS": rows["ess_bulk"].fillna(0).astype(int),
            "Lowest tail ESS": rows["ess_tail"].fillna(0).astype(int),
            "MPSRF, groups": rows["psrf_groups"],
            "MPSRF, worst person": rows["psrf_people"],
        }
    )
    note = (
        "Iterations are per chain, burn-in included. MPSRF is the multivariate potential scale reduction factor, over "
        "all locations and scales, and over one person's parameters. It grows with the number of parameters, so "
        "R-hat and ESS decide the status."
    )
    return Table("convergence_table", "Convergence.", frame, note=note)


def people_fit_table(fitted: ModelResults) -> Table:
    names = {
        "trials": "Trials",
        "accuracy": "Accuracy",
        "predicted_accuracy": "Accuracy, model",
        "correct_median": "Correct RT",
        "predicted_correct_median": "Correct RT, model",
        "error_median": "Error RT",
        "predicted_error_median": "Error RT, model",
        "gap": "Largest CDF gap",
    }
    frame = pd.concat([_who(fitted), fitted.people[list(names)].rename(columns=names)], axis=1)
    note = "RTs are medians, in seconds. A dash marks an outcome that did not occur."
    return Table("people_fit_table", "Each person's data beside the model's predictions.", frame, note=note)


def _who(fitted: ModelResults) -> pd.DataFrame:
    who = fitted.people[["subject", "group"] if len(fitted.spec.groups) > 1 else ["subject"]]
    return who.rename(columns={"subject": "Person", "group": "Group"})


def used_priors(fitted: ModelResults) -> list[str]:
    """The priors that the model uses: a parameter's own if it has one, or else its key's."""
    names = fitted.summary["parameter"].unique()
    return list(dict.fromkeys(name if name in fitted.spec.priors else name.partition("[")[0] for name in names))


def drift_convention(spec: ModelSpec) -> str:
    return "normals truncated at zero" if spec.positive_drift else "untruncated normals"


def _glossary(fitted: ModelResults) -> str:
    spec, stems = fitted.spec, {name.partition("[")[0] for name in fitted.groups["parameter"]}
    meanings = {name: own.meaning for name, own in spec.declared.items()} | {
        name: own.meaning for name, own in spec.measures.items()
    }
    text = "; ".join(f"{name}: {meaning}" for name, meaning in meanings.items() if name in stems)
    return " ".join([f"{text}.", *shift_sentences([spec])])


def shift_sentences(specs: Sequence[ModelSpec]) -> Iterator[str]:
    shifted = {key: own for spec in specs for key, own in spec.declared.items() if terms(spec.formula(key))[1:]}
    for is_positive, words in ((False, "is added to it"), (True, "is the log of a ratio")):
        if keys := [key for key, own in shifted.items() if own.is_positive == is_positive]:
            yield f"A shift of {' or '.join(keys)} {words}."


def _intervals(rows: pd.DataFrame) -> list[str]:
    return list(map(wording.interval, rows["hdi_low"], rows["hdi_high"], strict=True))


def _odds_columns(fitted: ModelResults, rows: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Odds": list(map(wording.odds, rows["log_odds"], rows["is_bound"], strict=True)),
        "Error of log odds": rows["mcse"].astype(float).mask(rows["is_bound"].astype(bool)),
    }
    return pd.DataFrame(columns | ({"Evidence": rows["evidence"]} if fitted.odds_labels else {}), index=rows.index)
