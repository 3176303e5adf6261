"""The tables of one model."""

import pandas as pd

from lbaflow.analysis.records import Digest
from lbaflow.model.spec import ModelSpec
from lbaflow.report import wording
from lbaflow.report.tables import Table

GROUP_VALUES = {"mean": "the mean of its population", "location": "the location of its population"}
MEANINGS = {
    "A": "start-point range",
    "B": "gap from that range to the threshold",
    "vc": "correct drift",
    "ve": "error drift",
    "t0": "non-decision time (s)",
    "sv": "correct drift's SD",
}
ODDS_NOTE = (
    "Odds are X to 1: positive evidence above 3, substantial above 10, strong above 30 and decisive above 100. "
    "> marks a bound: the draws cannot resolve odds beyond it."
)


def groups_table(digest: Digest) -> Table:
    """Each group's values; with two groups, also the odds that they differ."""
    groups, estimates = digest.spec.groups, digest.groups
    frame = pd.DataFrame({"Parameter": estimates["parameter"].unique()})
    for group, own in estimates.groupby("group", sort=False):
        frame[f"{group}: estimate"], frame[f"{group}: 95% HDI"] = own["mean"].to_numpy(), _intervals(own)
    means = frame[[f"{group}: estimate" for group in groups]]
    between = digest.contrasts[digest.contrasts["kind"] == "group"]
    bold = means.eq(means.max(axis=1), axis=0).where(frame["Parameter"].isin(between["parameter"]), False, axis=0)
    note = f"Estimates are posterior means of a group's value, {GROUP_VALUES[digest.group_value]}. {_glossary(digest)}"
    note += f" Drifts vary from trial to trial as {drift_convention(digest.spec)}."
    if len(groups) > 1:
        note += " Where groups differ, the highest value is in bold."
    else:
        frame.columns = ["Parameter", "Estimate", "95% HDI"]
    if len(groups) == 2:
        odds = _odds_columns(between).set_axis(between["parameter"]).reindex(frame["Parameter"]).reset_index(drop=True)
        frame = pd.concat([frame, odds], axis=1)
        note += f" {ODDS_NOTE}"
    return Table("groups_table", "Group values, with caution and sensitivity.", frame, bold, note)


def differences_table(digest: Digest) -> Table:
    rows = digest.contrasts
    if len(rows) > 100:  # the report shows only the top of a long table
        rows = rows.sort_values("reliable", ascending=False, kind="stable", ignore_index=True)
    columns = {
        "Parameter": rows["parameter"],
        "Effect": [
            {"group": "group", "factor": factor, "interaction": f"group x {factor}"}[kind]
            for kind, factor in zip(rows["kind"], rows["factor"], strict=True)
        ],
        "Difference": [
            comparison + f", in {group}" * (kind == "factor" and len(digest.spec.groups) > 1)
            for kind, comparison, group in zip(rows["kind"], rows["comparison"], rows["group"], strict=True)
        ],
        "Mean": rows["mean"],
        "95% HDI": _intervals(rows),
    }
    frame = pd.concat([pd.DataFrame(columns), _odds_columns(rows)], axis=1)
    note = (
        "Bold intervals exclude 0, and are called reliable. A change that is given without the levels of the other "
        f"factors is the same at all of them, or their average. {ODDS_NOTE}"
    )
    caption = "Differences between groups, between conditions, and between groups' changes."
    return Table("differences_table", caption, frame, pd.DataFrame({"95% HDI": rows["reliable"]}), note)


def people_table(digest: Digest) -> Table:
    own = digest.summary[digest.summary["level"] == "person"]
    means = own.set_index(["unit", "parameter"])["mean"]
    means = means.mask(means.index.isin(list(digest.uninformed.itertuples(index=False, name=None))))
    wide = means.unstack().reindex(index=digest.people["subject"], columns=own["parameter"].unique())
    frame = pd.concat([_who(digest), wide.reset_index(drop=True)], axis=1)
    note = "A dash marks a parameter of a condition in which the person has no trial." * bool(len(digest.uninformed))
    return Table("people_table", "Each person's posterior means.", frame, note=note)


def priors_table(digest: Digest) -> Table:
    priors = {name: digest.spec.priors[name] for name in used_priors(digest)}
    frame = pd.DataFrame(
        [(name, *map(float, (*prior.location, *prior.scale)), prior.truncated) for name, prior in priors.items()],
        columns=["Parameter", "Location: mean", "Location: SD", "Scale: shape", "Scale: rate", "Truncated at 0"],
    )
    note = (
        "People's values are normal around a location, with a scale. Locations have normal priors, and scales gamma "
        "priors, the same in every group and condition. A person who is fitted alone has the locations' priors."
    )
    return Table("priors_table", "Priors.", frame, note=note)


def convergence_table(digest: Digest) -> Table:
    rows = digest.convergence
    frame = pd.DataFrame(
        {
            "Fit": rows["fit"],
            "Status": rows["status"],
            "Chains": rows["chains"],
            "Iterations": rows["iterations"],
            "Burn-in": rows["burn_in"],
            "Draws kept": rows["draws"],
            "Highest R-hat": rows["r_hat"].map("{:.3f}".format),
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


def people_fit_table(digest: Digest) -> Table:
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
    frame = pd.concat([_who(digest), digest.people[list(names)].rename(columns=names)], axis=1)
    note = "RTs are medians, in seconds. A dash marks an outcome that did not occur."
    return Table("people_fit_table", "Each person's data beside the model's predictions.", frame, note=note)


def _who(digest: Digest) -> pd.DataFrame:
    who = digest.people[["subject", "group"] if len(digest.spec.groups) > 1 else ["subject"]]
    return who.rename(columns={"subject": "Person", "group": "Group"})


def used_priors(digest: Digest) -> list[str]:
    """The priors that the model uses."""
    return list(dict.fromkeys(name.partition("[")[0] for name in digest.summary["parameter"].unique()))


def drift_convention(spec: ModelSpec) -> str:
    return "normals truncated at zero" if spec.positive_drift else "untruncated normals"


def _glossary(digest: Digest) -> str:
    stems = used_priors(digest)
    text = "; ".join(f"{name}: {meaning}" for name, meaning in MEANINGS.items() if name in stems)
    if digest.spec.formula("sv") == 1:
        text += "; caution: B + A/2; sensitivity: vc - ve."
    else:
        text += "; caution: B + A/2; sensitivity: vc - ve over the pooled drift SD, the root of (sv^2 + 1)/2."
    if any(stem.endswith("_shift") for stem in stems):
        text += " A drift's shift adds to it; any other shift is a log ratio."
    return text


def _intervals(rows: pd.DataFrame) -> list[str]:
    return list(map(wording.interval, rows["hdi_low"], rows["hdi_high"], strict=True))


def _odds_columns(rows: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Odds": list(map(wording.odds, rows["log_odds"], rows["is_bound"], strict=True)),
        "Error of log odds": rows["mcse"].astype(float).mask(rows["is_bound"].astype(bool)),
        "Evidence": rows["evidence"],
    }
    return pd.DataFrame(columns, index=rows.index)
