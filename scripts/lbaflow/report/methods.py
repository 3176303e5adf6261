"""A methods text: what this run did, and enough to do it again."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from lbaflow.analysis.findings import findings
from lbaflow.analysis.records import Digest
from lbaflow.config.schema import Study
from lbaflow.model.formula import ACCUMULATOR, factors_of, terms
from lbaflow.model.spec import DRIFTS, FAMILIES, ModelSpec
from lbaflow.report import wording
from lbaflow.report.findings import AGREEMENT, RULE
from lbaflow.report.methods_experiments import describe_experiments
from lbaflow.report.methods_trials import describe_trials
from lbaflow.report.model_tables import drift_convention, used_priors
from lbaflow.report.section import Section
from lbaflow.trials.store import Notes

REFERENCES = (
    "Brooks, S. P., & Gelman, A. (1998). General methods for monitoring convergence of iterative simulations. "
    "Journal of Computational and Graphical Statistics, 7, 434-455.",
    "Brown, S. D., & Heathcote, A. (2008). The simplest complete model of choice response time: Linear ballistic "
    "accumulation. Cognitive Psychology, 57, 153-178.",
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
    results: Mapping[str, Mapping[str, Digest]],
    exclusions: Mapping[str, pd.DataFrame],
    notes: Mapping[str, Notes],
) -> Section:
    """Two paragraphs for each task, then what the tasks share."""
    digests, paragraphs = [digest for own in results.values() for digest in own.values()], []
    for task, models in results.items():
        first = next(iter(models.values()))
        paragraphs.append(describe_trials(task, study.tasks[task], first, exclusions[task], notes[task]))
        paragraphs.append(" ".join([*_models(models), _population(list(models.values()))]))
    paragraphs += [" ".join([_sampling(digests), *_inference(study, results)]), *describe_experiments(study)]
    software = ", ".join(f"{name} {version}" for name, version in digests[0].versions.items())
    paragraphs.append(f"The seed was {seed}. Software: {software}.")
    cited = [reference for reference in REFERENCES if reference.partition(",")[0] in " ".join(paragraphs)]
    return Section("Methods", paragraphs=paragraphs, references=cited)


def _models(models: Mapping[str, Digest]) -> Iterator[str]:
    specs = {name: digest.spec for name, digest in models.items()}
    spec = next(iter(specs.values()))
    yield (
        "They were fitted with the linear ballistic accumulator (Brown & Heathcote, 2008), as a race of "
        f"{spec.choices} accumulators. Start points were uniform from 0 to A, the threshold was A + B, mean drifts "
        "were vc for the correct accumulator and ve for any other, and t0 was the non-decision time."
    )
    yield (
        f"Drifts varied from trial to trial as {drift_convention(spec)}, with an SD of 1"
        + " except where a model sets sv, the correct accumulator's SD"
        * any(own.formula("sv") != 1 for own in specs.values())
        + "."
    )
    if guesses := spec.contaminants:
        yield (
            f"The likelihood took {100 * guesses.rate:g}% of responses to be guesses, with RTs uniform from "
            f"{guesses.range[0]:g} to {guesses.range[1]:g} s."
        )
    yield (
        "The likelihood was divided by the probability of a response that would be kept."
        if spec.renormalise
        else "The likelihood was not renormalised for the RTs that were left out."
    )
    yield from (f"In the model {name}, {_model(own)}." for name, own in specs.items())
    yield "Any other parameter had one value a person."
    shifted = {family for own in specs.values() for family in FAMILIES if terms(own.formula(family))[1:]}
    kinds = ["A drift's shift was added to it."] * bool(shifted & set(DRIFTS))
    ratios = [family for family in FAMILIES if family in shifted - set(DRIFTS)]
    yield from kinds + [f"A shift of {' or '.join(ratios)} was the log of a ratio."] * bool(ratios)


def _model(spec: ModelSpec) -> str:
    alike: dict[str, list[str]] = {}
    for family in FAMILIES:
        if family in spec.formulas and (spec.formula(family) != "1" or family == "sv"):
            alike.setdefault(_formula(spec, spec.formula(family)), []).append(family)
    parts = [f"{wording.listing(families)} {words}" for words, families in alike.items()]
    parts = ["no parameter differed by condition"] * (not factors_of(spec, *FAMILIES)) + parts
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


def _population(digests: Sequence[Digest]) -> str:
    spec, alone = digests[0].spec, not any(digest.has_population for digest in digests)
    priors = {name: spec.prior(name) for digest in digests for name in used_priors(digest)}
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


def _sampling(digests: list[Digest]) -> str:
    sampler = digests[0].sampler
    if sampler.method == "de":
        failed = sum(len(digest.unconverged) for digest in digests)
        fits = wording.count(sum(len(digest.convergence) for digest in digests), "fit")
        return (
            f"Posteriors were sampled by DE-MCMC (Turner et al., 2013), with {sampler.chains} chains of "
            f"{sampler.iterations:,} iterations started from the prior, of which the first {sampler.burn_in:,} were "
            "dropped. Convergence was judged by rank-normalised split R-hat and effective sample size (Vehtari et "
            "al., 2021), with the multivariate PSRF beside them (Brooks & Gelman, 1998): "
            f"{failed or 'none'} of {fits} failed."
        )
    lengths = [length for digest in digests for length in digest.convergence["iterations"]]
    span = " to ".join(f"{length:,}" for length in sorted({min(lengths), max(lengths)}))
    return (
        "Posteriors were sampled by DE-MCMC (Turner et al., 2013) joined by Hamiltonian and other Metropolis-"
        "Hastings moves, which steered by a summary of the trials and were accepted on the exact likelihood. "
        f"{sampler.chains} independent chains ran until every parameter had a rank-normalised split R-hat below 1.01 "
        f"and bulk and tail effective sample sizes of at least {sampler.ess:,} (Vehtari et al., 2021), which took "
        f"{span} iterations. The multivariate PSRF is also reported (Brooks & Gelman, 1998)."
    )


def _inference(study: Study, results: Mapping[str, Mapping[str, Digest]]) -> Iterator[str]:
    compared = any(len(models) > 1 for models in results.values())
    if compared:
        yield "Models were compared by DIC, given the people's parameters (Spiegelhalter et al., 2002)."
    if study.loo:
        yield "Each model's prediction of a left-out trial was scored by PSIS-LOO (Vehtari et al., 2017)."
    if any(digest.has_population for models in results.values() for digest in models.values()):
        yield f"Estimates for a group are those of {wording.GROUP_VALUES[study.group_value]}."
    if len(findings(results)):
        yield "Caution was B + A/2, and sensitivity was vc - ve over the root mean square of their drift SDs."
        yield f"{RULE}{AGREEMENT * compared}. Intervals are 95% highest density intervals (HDIs)."
        yield "Odds are x/(1 - x), where x is the posterior probability that one value exceeds the other."
        if study.odds_labels:
            yield "They were called positive, substantial, strong and decisive evidence above 3, 10, 30 and 100."
