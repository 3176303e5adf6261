"""The report's sections on power: of the study that was run, and of planned ones."""

import pandas as pd

from lbaflow.analysis.power import MEASURE, density_table, power_curves, rate_table, smallest_design
from lbaflow.analysis.records import ModelResults
from lbaflow.config.experiments import Planning, Power
from lbaflow.errors import InputError
from lbaflow.figures.experiments import plot_log_odds, plot_power_curves
from lbaflow.report import wording
from lbaflow.report.replicates import account, percent, with_interval
from lbaflow.report.section import Picture, Section
from lbaflow.report.tables import Table

HEADLINE_ODDS = 10
RATES = {"false_positives": "False positives", "power": "Power", "wrong_signs": "Wrong signs"}
DENSITIES = {
    "comparison": "Comparison",
    "parameter": "Measure",
    "observed_log_odds": "Observed log odds",
    "density_h0": "Density under H0",
    "density_h1": "Density under H1",
    "density_ratio": "H1 / H0",
    "critical_odds": "Odds with 5% false positives",
    "share_of_bounds": "Share of log odds that are bounds",
}


def power_section(rows: pd.DataFrame, settings: Power, fitted: ModelResults) -> tuple[Section, pd.DataFrame]:
    """The section, and its rates as numbers."""
    between = fitted.contrasts[fitted.contrasts["kind"] == "group"]
    observed = dict(
        zip(zip(between["comparison"], between["parameter"], strict=True), between["log_odds"], strict=True)
    )
    densities, rates = density_table(rows, observed), rate_table(rows)
    counted, warnings = account(rows, ["hypothesis"])
    size = f"{wording.count(settings.replicates, 'replicate')} per hypothesis"
    shown = rates[[*MEASURE, "odds"]].set_axis(["Comparison", "Measure", "Odds above"], axis=1)
    for name, heading in RATES.items():
        shown[heading] = list(map(with_interval, rates[name], rates[f"{name}_low"], rates[f"{name}_high"], strict=True))
    section = Section(
        f"Power: {settings.task}, model {settings.model}",
        _power_finding(rates[rates["odds"] == HEADLINE_ODDS], size),
        paragraphs=[
            "Under the null (H0), all people come from one draw of the population that was fitted to everybody "
            "together. Under the alternative (H1), each group comes from a draw of its own fitted population, so this "
            "is power averaged over what the data leave uncertain. Each simulated person has the trial counts of a "
            "real one, and each data set is fitted as the real one was.",
            f"{counted} {percent(rows['is_bound'].mean())} of the log odds are only bounds.",
        ],
        warnings=warnings,
        tables=[
            Table(
                "densities",
                f"The observed log odds under each hypothesis's Gaussian, from {size}.",
                densities.rename(columns=DENSITIES),
                note="The ratio uses the data twice, and is no Bayes factor.",
            ),
            Table(
                "rates_table",
                f"Rates with 95% intervals, from {size}.",
                shown,
                note="A false positive passes the odds in either direction under H0. Under H1, power passes them in "
                "the direction of that replicate's true difference, and a wrong sign in the other.",
            ),
        ],
        pictures=[
            Picture(
                "log_odds",
                f"Log odds under the null (blue) and the alternative (red), from {size}, with their Gaussians. The "
                "black line is the observed value; its density under each Gaussian stands above the panel.",
                plot_log_odds(rows, densities, f"Log odds under H0 and H1: {size}"),
            )
        ],
    )
    return section, rates


def _power_finding(rates: pd.DataFrame, size: str) -> str:
    known = rates.dropna(subset=["power", "false_positives"])
    if known.empty:
        return "Too few replicates converged to say anything of power."
    most = known[known["power"] == known["power"].max()]
    names = wording.listing(list(most["parameter"].unique()), 3)
    return (
        f"At odds of {HEADLINE_ODDS} to 1, power is highest for {names}, "
        f"at {known['power'].max():.0%}, and at its lowest is {known['power'].min():.0%}. No measure has more than "
        f"{percent(known['false_positives'].max())} false positives ({size})."
    )


def planning_section(rows: pd.DataFrame, settings: Planning) -> tuple[Section, pd.DataFrame]:
    """The section, and its curves as numbers."""
    counted, warnings = account(rows, ["people", "trials"])
    curves = power_curves(rows, settings.odds)
    known = list(dict.fromkeys(curves["parameter"]))
    if unknown := [name for name in settings.parameters or () if name not in known]:
        raise InputError(f"planning.parameters: {unknown[0]} is not compared; choose among {', '.join(known)}")
    wanted = curves[curves["parameter"].isin(settings.parameters or curves["parameter"])]
    differing = wanted.dropna(subset="power")
    if equal := list(dict.fromkeys(wanted["parameter"][wanted["power"].isna()])):
        counted += f" There is no true difference to find, and so no power, for {wording.listing(equal)}."
    goal = f"{settings.power:.0%} power at odds of {settings.odds:g} to 1"
    source = "the stated populations" if settings.population else "draws of the pilot study's fitted populations"
    section = Section(
        f"Planning: {settings.task}, model {settings.model}",
        _planning_finding(differing, settings.power, goal),
        paragraphs=[
            f"People come from {source}, with {wording.count(settings.replicates, 'replicate')} a design. {counted}"
        ],
        warnings=warnings,
        tables=[
            Table(
                "smallest_designs",
                f"The smallest design tried that reaches {goal}: the fewest trials in all, then the fewest people.",
                pd.DataFrame(_smallest_row(own, settings.power) for _, own in wanted.groupby(MEASURE, sort=False)),
            )
        ],
        pictures=[
            Picture(
                "power_curves",
                f"Power at odds of {settings.odds:g} to 1, with 95% intervals.",
                plot_power_curves(
                    (differing if len(differing) else wanted).fillna({"power": 0}),
                    settings.power,
                    "Power of planned designs",
                ),
            )
        ],
    )
    return section, curves


def _smallest_row(curves: pd.DataFrame, wanted: float) -> dict[str, object]:
    people, trials = smallest_design(curves, wanted) or (wording.MISSING, wording.MISSING)
    names = {"Comparison": curves["comparison"].iloc[0], "Measure": curves["parameter"].iloc[0]}
    return names | {
        "People in each group": str(people),
        "Trials a cell": str(trials),
        "Highest power": curves["power"].max(),
    }


def _planning_finding(curves: pd.DataFrame, wanted: float, goal: str) -> str:
    if curves.empty:
        return "The groups do not differ in any of the measures asked for, so there is no power to plan for."
    reached = curves[curves.groupby(MEASURE)["power"].transform("max") >= wanted]
    names = list(dict.fromkeys(reached["parameter"]))
    missed = list(dict.fromkeys(curves.drop(reached.index)["parameter"]))
    design = smallest_design(reached, wanted)
    if design is None:
        return f"No design tried reaches {goal} for {wording.listing(list(dict.fromkeys(curves['parameter'])))}."
    return (
        f"The smallest design that reaches {goal} for {wording.listing(names)} has {design[0]} people a group and "
        f"{design[1]:,} trials a cell" + (f"; none tried does for {wording.listing(missed)}." if missed else ".")
    )
