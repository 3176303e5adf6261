"""A methods text: what this run did, and enough to do it again."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from lbaflow.analysis.findings import findings
from lbaflow.analysis.records import ModelResults
from lbaflow.config.schema import Study
from lbaflow.report import wording
from lbaflow.report.findings import AGREEMENT, RULE
from lbaflow.report.methods_experiments import describe_experiments
from lbaflow.report.methods_trials import describe_trials
from lbaflow.report.model_tables import shift_sentences, used_priors
from lbaflow.report.section import Section
from lbaflow.spec.formula import ACCUMULATOR, factors_of, terms
from lbaflow.spec.model import ModelSpec
from lbaflow.spec.observation import FITTED, GUESS, OMISSION
from lbaflow.trials.store import Notes

REFERENCES = (
    "Brooks, S. P., & Gelman, A. (1998). General methods for monitoring convergence of iterative simulations. "
    "Journal of Computational and Graphical Statistics, 7, 434-455.",
    "Spiegelhalter, D. J., Best, N. G., Carlin, B. P., & van der Linde, A. (2002). Bayesian measures of model "
    "complexity and fit. Journal of the Royal Statistical Society B, 64, 583-639.",
    "Turner, B. M., Sederberg, P. B., Brown, S. D., & Steyvers, M. (2013). A method for efficiently sampling from "
    "distributions with correlated dimensions. Psychological Methods, 18, 368-384.",
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). Rank-normalization, folding, and "
    "localization: An improved R-hat for assessing convergence of MCMC. Bayesian Analysis, 16, 667-718.",
)


def methods(
    study: Study,
    seed: int,
    results: Mapping[str, Mapping[str, ModelResults]],
    exclusions: Mapping[str, pd.DataFrame],
    notes: Mapping[str, Notes],
) -> Section:
    """Two paragraphs for each task, then what the tasks share."""
    fitted_models, paragraphs = [fitted for own in results.values() for fitted in own.values()], []
    for task, models in results.items():
        first = next(iter(models.values()))
        paragraphs.append(describe_trials(task, study.tasks[task], first, exclusions[task], notes[task]))
        paragraphs.append(" ".join([*_models(models), _population(list(models.values()))]))
    paragraphs += [" ".join([_sampling(fitted_models), *_inference(study, results)]), *describe_experiments(study)]
    software = ", ".join(f"{name} {version}" for name, version in fitted_models[0].versions.items())
    paragraphs.append(f"The seed was {seed}. Software: {software}.")
    cited = [reference for reference in REFERENCES if reference.partition(",")[0] in " ".join(paragraphs)]
    return Section(
        "Methods",
        paragraphs=paragraphs,
        references=[*cited, *{fitted.spec.model_family.reference for fitted in fitted_models}],
    )


def _models(models: Mapping[str, ModelResults]) -> Iterator[str]:
    specs = {name: fitted.spec for name, fitted in models.items()}
    spec = next(iter(specs.values()))
    yield from dict.fromkeys(own.model_family.describe(own.choices, own.positive_drift) for own in specs.values())
    if guesses := spec.contaminants:
        share = "a share of each person's" if guesses.rate == FITTED else f"{100 * float(guesses.rate):g}% of"
        yield (
            f"The likelihood took {share} responses to be guesses, with RTs uniform from "
            f"{guesses.range[0]:g} to {guesses.range[1]:g} "
            f"s{f', and fitted its logit, {GUESS.name}' * (guesses.rate == FITTED)}."
        )
    if spec.time_outs == "censored":
        yield "Time-outs were censored: each counted as a decision that had not ended by its deadline."
    if spec.omissions == FITTED:
        yield f"A share of each person's trials were taken to be lapses with no response; its logit is {OMISSION.name}."
    elif spec.omissions:
        yield f"{100 * float(spec.omissions):g}% of trials were taken to be lapses with no response."
    yield (
        "The likelihood was divided by the probability of a response that would be kept."
        if spec.renormalise
        else "The likelihood was not renormalised for the RTs that were left out."
    )
    yield from (f"In the model {name}, {_model(own)}." for name, own in specs.items())
    yield "Any other parameter had one value a person."
    yield from shift_sentences(list(specs.values()))


def _model(spec: ModelSpec) -> str:
    alike: dict[str, list[str]] = {}
    for key, declared in spec.declared.items():
        if spec.formula(key) != "1" or declared.default != "1":
            alike.setdefault(_formula(spec, spec.formula(key)), []).append(key)
    parts = [f"{wording.listing(keys)} {words}" for words, keys in alike.items()]
    parts = ["no parameter differed by condition"] * (not factors_of(spec, *spec.declared)) + parts
    if spec.by_group is not None and len(spec.groups) > 1:
        own = f" but those of {wording.listing(spec.by_group)}" * bool(spec.by_group)
        parts.append(f"the groups shared all locations{own}")
    return "; ".join(parts)


def _formula(spec: ModelSpec, formula: str | float) -> str:
    if not isinstance(formula, str):
        return f"stayed fixed at {formula:g}"

    def cells(term: Sequence[str]) -> str:
        names = ["response" if name == ACCUMULATOR else name for name in term]
        return f"{'combination' if len(term) > 1 else 'level'} of {wording.listing(names)}"

    def first_of(term: Sequence[str]) -> str:
        return spec.factors[term[0]][0] if len(term) == 1 and term[0] in spec.factors else "the first"

    first, *later = terms(formula)
    base = f"had a value for each {cells(first)}" if first else "had one value a person"
    return ", and ".join([base, *(f"a shift from {first_of(term)} to each other {cells(term)}" for term in later)])


def _population(fitted_models: Sequence[ModelResults]) -> str:
    spec, alone = fitted_models[0].spec, not any(fitted.has_population for fitted in fitted_models)
    priors = {name: spec.prior(name) for fitted in fitted_models for name in used_priors(fitted)}
    listed = "; ".join(
        f"{name}: Normal({prior.location[0]:g}, {prior.location[1]:g})"
        + f", Gamma({prior.scale[0]:g}, {prior.scale[1]:g})" * (not alone)
        for name, prior in priors.items()
    )
    truncated = wording.listing([name for name, prior in priors.items() if prior.truncated])
    cut = f" Normals were truncated at zero for {truncated}." * bool(truncated)
    if alone:
        return f"Each person was fitted alone, under normal priors (mean, SD). {listed}.{cut}"
    sharing = f", with {spec.group_sd} scales for the groups" * (len(spec.groups) > 1)
    return (
        f"Each person's parameters were drawn from independent normal populations{sharing}. Locations had normal "
        f"priors (mean, SD) and scales gamma priors (shape, rate), as follows. {listed}.{cut}"
    )


def _sampling(fitted_models: list[ModelResults]) -> str:
    sampler = fitted_models[0].sampler
    if sampler.method == "de":
        failed = sum(len(fitted.unconverged) for fitted in fitted_models)
        fits = wording.count(sum(len(fitted.convergence) for fitted in fitted_models), "fit")
        return (
            f"Posteriors were sampled by DE-MCMC (Turner et al., 2013), with {sampler.chains} chains of "
            f"{sampler.iterations:,} iterations started from the prior, of which the first {sampler.burn_in:,} were "
            "dropped. Convergence was judged by rank-normalised split R-hat and effective sample size (Vehtari et "
            "al., 2021), with the multivariate PSRF beside them (Brooks & Gelman, 1998): "
            f"{failed or 'none'} of {fits} failed."
        )
    lengths = [length for fitted in fitted_models for length in fitted.convergence["iterations"]]
    span = " to ".join(f"{length:,}" for length in sorted({min(lengths), max(lengths)}))
    return (
        "Posteriors were sampled by DE-MCMC (Turner et al., 2013) joined by Hamiltonian and other Metropolis-"
        "Hastings moves on a surrogate likelihood, with delayed acceptance on the exact one. "
        f"{sampler.chains} independent chains ran until every parameter had a rank-normalised split R-hat below 1.01 "
        f"and bulk and tail effective sample sizes of at least {sampler.ess:,} (Vehtari et al., 2021), which took "
        f"{span} iterations. The multivariate PSRF is also reported (Brooks & Gelman, 1998)."
    )


def _inference(study: Study, results: Mapping[str, Mapping[str, ModelResults]]) -> Iterator[str]:
    compared = any(len(models) > 1 for models in results.values())
    if compared:
        yield "Models were compared by DIC, given the people's parameters (Spiegelhalter et al., 2002)."
    if study.loo:
        yield "Each model's prediction of a left-out trial was scored by PSIS-LOO (Vehtari et al., 2017)."
    if any(fitted.has_population for models in results.values() for fitted in models.values()):
        yield f"Estimates for a group are those of {wording.GROUP_VALUES[study.group_value]}."
    if len(findings(results)):
        measures = {
            own.name: own.meaning
            for models in results.values()
            for fitted in models.values()
            for own in fitted.spec.model_family.measures
        }
        yield from (f"{name.capitalize()} was {meaning}." for name, meaning in measures.items())
        yield f"{RULE}{AGREEMENT * compared}. Intervals are 95% highest density intervals (HDIs)."
        yield "Odds are x/(1 - x), where x is the posterior probability that one value exceeds the other."
        if study.odds_labels:
            yield "They were called positive, substantial, strong and decisive evidence above 3, 10, 30 and 100."
