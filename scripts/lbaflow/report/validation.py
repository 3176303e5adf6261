"""The report's sections on calibration, parameter recovery and model recovery. Each comes with its numbers."""

import pandas as pd

from lbaflow.analysis.power import rate
from lbaflow.analysis.records import MAX_PANELS
from lbaflow.analysis.uniformity import LEVEL, RANKED_DRAWS, UniformityTest
from lbaflow.config.experiments import Calibration, ModelRecovery, Recovery
from lbaflow.figures.experiments import plot_rank_ecdfs, plot_recovery
from lbaflow.report import wording
from lbaflow.report.replicates import account, percent, with_interval
from lbaflow.report.section import Picture, Section
from lbaflow.report.tables import Table

CALIBRATION_REFERENCES = [
    "Talts, S., Betancourt, M., Simpson, D., Vehtari, A., & Gelman, A. (2018). Validating Bayesian inference "
    "algorithms with simulation-based calibration. arXiv:1804.06788.",
    "Säilynoja, T., Bürkner, P.-C., & Vehtari, A. (2022). Graphical test for discrete uniformity and its applications "
    "in goodness-of-fit evaluation and multiple sample comparison. Statistics and Computing, 32, 32.",
]
# With fewer, the band is so wide that an ECDF may be off by 0.2 and still pass.
FEW_REPLICATES = 100


def calibration_section(rows: pd.DataFrame, settings: Calibration) -> tuple[Section, pd.DataFrame]:
    counted, warnings = account(rows, [], "Their ranks are included, since leaving them out could hide a fault")
    ranks = {
        _quantity(*map(str, key)): own.to_numpy()
        for key, own in rows.groupby(["level", "unit", "parameter"], sort=False)["rank"]
    }
    test, level = UniformityTest(settings.replicates), LEVEL / len(ranks)
    numbers = pd.DataFrame({"quantity": list(ranks), "p": [test.p_value(own) for own in ranks.values()]})
    numbers["uniform"] = numbers["p"] >= level
    failed = list(numbers["quantity"][~numbers["uniform"]])
    in_doubt = set(numbers.nsmallest(MAX_PANELS, "p")["quantity"])
    verdict = f"not uniform for {wording.listing(failed, separator='; ')}" if failed else "uniform for all"
    finding = (
        f"Calibration {'fails' if failed else 'passes'}: of {len(ranks)} quantities over "
        f"{wording.count(settings.replicates, 'replicate')}, the ranks are {verdict} (smallest p "
        f"{numbers['p'].min():.2g}, against {level:.2g} for so many comparisons)."
    )
    if not failed and settings.replicates < FEW_REPLICATES:
        warnings.append(f"So few replicates can show only a gross fault. Use {FEW_REPLICATES} or more as evidence.")
    section = Section(
        f"Calibration: {settings.task}, model {settings.model}",
        finding,
        paragraphs=[
            "Each replicate draws populations and people from the prior, simulates the study's design, fits it, and "
            f"ranks each true value among {RANKED_DRAWS} evenly spaced posterior draws. If the model's code and the "
            f"sampler are right, the ranks are uniform (Talts et al., 2018). {counted}"
        ],
        warnings=warnings,
        pictures=[
            Picture(
                "rank_ecdfs",
                "Each quantity's ECDF of ranks, less that of uniform ranks. If all are uniform, every line stays "
                "inside its band throughout with 95% probability (Säilynoja et al., 2022, with Bonferroni's "
                "correction).",
                plot_rank_ecdfs(
                    {name: own for name, own in ranks.items() if name in in_doubt},
                    test,
                    level,
                    f"Calibration: {wording.count(settings.replicates, 'replicate')}",
                ),
            )
        ],
        references=CALIBRATION_REFERENCES,
    )
    return section, numbers


def _quantity(level: str, unit: str, parameter: str) -> str:
    return ", ".join(part for part in (parameter, level, unit) if part not in ("", "data", "all"))


def recovery_section(rows: pd.DataFrame, settings: Recovery) -> tuple[Section, pd.DataFrame]:
    counted, warnings = account(rows, [])
    # If none converged, all are shown, under the mark "not converged".
    used = rows[rows["converged"]] if rows["converged"].any() else rows
    used = used.assign(
        error=used["estimate"] - used["true"], covered=used["true"].between(used["hdi_low"], used["hdi_high"])
    )
    numbers = pd.DataFrame(
        {"level": level, "parameter": parameter, "correlation": own[["true", "estimate"]].corr().iloc[0, 1]}
        | {"bias": own["error"].mean(), "rmse": (own["error"] ** 2).mean() ** 0.5, "coverage": own["covered"].mean()}
        for (level, parameter), own in used.groupby(["level", "parameter"], sort=False)
    )
    people = numbers[numbers["level"] == "person"].sort_values("correlation")
    coverage = used.groupby("level")["covered"].mean()
    finding = f"95% HDIs hold the true value for {percent(coverage['person'])} of people's parameters"
    finding += f" and {percent(coverage['group'])} of groups' values" if "group" in coverage else ""
    if people["correlation"].notna().all():
        worst, best = people.iloc[0], people.iloc[-1]
        finding += (
            f"; people's estimates correlate with the truth from {worst['correlation']:.2f} for {worst['parameter']} "
            f"to {best['correlation']:.2f} for {best['parameter']}"
        )
    headings = ["Level", "Parameter", "Correlation", "Bias", "RMS error", "Coverage of 95% HDIs"]
    section = Section(
        f"Parameter recovery: {settings.task}, model {settings.model}",
        f"{finding}.",
        paragraphs=[
            "Each replicate takes one posterior draw of the fitted populations, draws new people from them, simulates "
            f"the study's design and fits it. {counted} People are pooled over replicates, so a correlation also "
            "reflects how far people and populations vary: it is low where all are alike, however small the error. "
            "Coverage near 95% means that the intervals are honest, given that the model is true."
        ],
        warnings=warnings,
        tables=[Table("recovery_table", "Posterior means against true values.", numbers.set_axis(headings, axis=1))],
        pictures=[
            Picture("recovery", "Posterior means against true values.", plot_recovery(used, "Parameter recovery"))
        ],
    )
    return section, numbers


def model_recovery_section(rows: pd.DataFrame, settings: ModelRecovery) -> tuple[Section, pd.DataFrame]:
    counted, warnings = account(rows, ["true_model"])
    numbers = pd.DataFrame(
        {"true_model": true_model, "model": model, **rate(own["preferred"][own["converged"]])}
        for (true_model, model), own in rows.groupby(["true_model", "model"], sort=False)
    )
    models = list(dict.fromkeys(numbers["model"]))
    if rows.groupby(["true_model", "replicate"])["preferred"].sum().max() > 1:
        warnings.append("DIC cannot rank models that differ only in 'by_group', so those are always picked together.")
    cells = pd.Series(map(with_interval, numbers["rate"], numbers["low"], numbers["high"], strict=True)).to_numpy()
    shown = pd.DataFrame(cells.reshape(len(models), -1), columns=[f"Picked: {model}" for model in models])
    bold = pd.DataFrame(
        (numbers["true_model"] == numbers["model"]).to_numpy().reshape(shown.shape), columns=shown.columns
    )
    shown.insert(0, "Simulated from", models)
    wins = rows[rows["converged"] & (rows["true_model"] == rows["model"])].groupby("model", sort=False)["preferred"]
    shares = [f"{own.sum():,} of {len(own):,} for the model {model}" for model, own in wins] or ["none that converged"]
    section = Section(
        f"Model recovery: {settings.task}",
        f"Of the simulated data sets, DIC picks the model that made them in {wording.listing(shares)}.",
        paragraphs=[
            "Each replicate is simulated from one posterior draw of a model's fitted populations, with new people, and "
            f"every model is fitted to it. {counted} Effects are simulated at their fitted sizes, so a model whose "
            "extra effect is near zero in the real trials will mostly lose to the simpler model inside it."
        ],
        warnings=warnings,
        tables=[
            Table("model_recovery_table", "How often each model has the lowest DIC, with 95% intervals.", shown, bold)
        ],
    )
    return section, numbers
