"""Reasons to doubt a model's results, in plain words."""

import numpy as np

from lbaflow.analysis.records import ModelResults
from lbaflow.report import wording

NEAR_ZERO = 0.02
"""An HDI that starts this close to zero, as a share of its upper end, leans on the bound."""
NEAR_CHANCE = 0.15
FAR_BELOW_CHANCE = 0.7
ONE_SIDED_Z = 1.645


def guessing(fitted: ModelResults) -> list[str]:
    """People whose accuracy is near chance and not clearly above it, or clearly below it."""
    people, chance = fitted.people, 1 / fitted.spec.choices
    excess = people["accuracy"] - chance
    z = excess / np.sqrt(chance * (1 - chance) / people["trials"])
    below = (people["accuracy"] < FAR_BELOW_CHANCE * chance) & (z < -2 * ONE_SIDED_Z)
    guessers = ~below & (excess < NEAR_CHANCE) & (z < ONE_SIDED_Z)
    found = []
    if guessers.any():
        found.append(
            f"The data of {wording.people(list(people['subject'][guessers]))} look like guessing: accuracy is not "
            f"clearly above chance ({chance:.0%}). Their drifts and thresholds say little about the task."
        )
    if below.any():
        found.append(
            f"Accuracy is well below chance ({chance:.0%}) for {wording.people(list(people['subject'][below]))}. "
            "Check whether their keys or accuracy codes were reversed."
        )
    return found


def leaning_on_zero(fitted: ModelResults) -> list[str]:
    rows = fitted.summary[fitted.summary["level"].isin(["location", "person"])]
    stems = rows["parameter"].str.partition("[")[0]
    truncated = rows["parameter"].isin(
        [name for name in rows["parameter"].unique() if fitted.spec.prior(name).truncated]
    )
    rows = rows[truncated & (rows["hdi_low"] < NEAR_ZERO * rows["hdi_high"])]
    if rows.empty:
        return []
    places = []
    for parameter, own in rows.groupby("parameter", sort=False):
        groups, persons = own["unit"][own["level"] == "location"], int((own["level"] == "person").sum())
        where = [f"location of {wording.listing(list(groups))}".removesuffix(" of all")] * bool(len(groups))
        where += [wording.count(persons, "person", "people")] * bool(persons)
        places.append(f"{parameter} ({'; '.join(where)})")
    text = (
        f"The posterior leans on the bound at zero for {wording.listing(places)}. "
        "There the bound, and not only the data, shapes the estimate."
    )
    if stems[rows.index].isin(fitted.spec.model_family.named("drift")).any():
        text += " A drift can be freed with 'truncated: false' in its prior."
    if fitted.group_value == "location" and (rows["level"] == "location").any():
        text += " Near zero a location can lie far below its population's mean; summary.csv has both."
    return [text]


def gaps(fitted: ModelResults) -> list[str]:
    people, found = fitted.people, []
    if len(incomplete := people["subject"][people["empty_cells"] > 0]):
        found.append(
            f"Trials are missing in at least one condition for {wording.people(list(incomplete))}. A parameter that "
            "belongs to such a condition comes from the population alone, and shows as missing in the table of people."
        )
    if len(flawless := people["subject"][people["accuracy"] == 1]):
        found.append(
            f"There are no errors from {wording.people(list(flawless))}, so their error RTs are missing and the data "
            "give only an upper limit for their error drift."
        )
    return found


def not_converged(fitted: ModelResults) -> list[str]:
    stuck = fitted.unconverged
    if stuck.empty:
        return []
    return [
        f"The sampler has not converged (fit {wording.listing(list(stuck['fit']))}): R-hat reaches "
        f"{wording.number(stuck['r_hat'].max())}, and the effective sample size falls to "
        f"{fitted.lowest_ess:.0f}. Do not rely on these numbers. Without 'method: de' "
        "the sampler runs until it has converged."
    ]
