"""Every move keeps a known posterior, and is seen not to once it is broken.

The known posterior comes from rejection sampling, which shares only the likelihood with the moves. Each of its
draws starts a short chain. If a move is right, where those chains end is distributed like where they began.
"""

import inspect
import types
from functools import cache

import numba
import numpy as np
import pytest
from designs import DEFAULT_PRIORS, blank_design, simulated, typical_values
from scipy import stats

from lbaflow.mcmc import crossover, de_mcmc, hamiltonian, independence, ridge, sweep
from lbaflow.observation.likelihood import Likelihood
from lbaflow.population import geometry, pairs, updates, walk
from lbaflow.population.hierarchy import hierarchy_of
from lbaflow.population.prior import draw_people, draw_prior
from lbaflow.population.state import state_at, update_surrogate
from lbaflow.sampling import chains, tuning
from lbaflow.sampling.modes import mixtures_of
from lbaflow.sampling.move_weights import even_weights
from lbaflow.sampling.ridges import ridges_of
from lbaflow.sampling.schedule import plan_of
from lbaflow.settings import Prior
from lbaflow.simd.compiling import compiled, macro
from lbaflow.surrogate.laplace import build_covariance
from lbaflow.surrogate.nodes import Surrogate, surrogate_nodes

STARTS, SWEEPS = 3000, 12
# Of about 60 statistics, one passes this by chance in fewer than 1 in 2,000 runs.
LIMIT = 4.5
KINDS = (
    "CROSSOVER",
    "JUMP",
    "NON_DECISION_JUMP",
    "FROM_POPULATION",
    "MIXTURE",
    "PERSON",
    "LOCATIONS",
    "CENTRED",
    "MARGINAL",
    "RIDGE",
)
PRIORS = DEFAULT_PRIORS | {
    "B": Prior(location=(0.3, 0.5), scale=(2, 5), truncated=True),
    "vc": Prior(location=(2, 1), scale=(1, 1.5), truncated=False),
    "t0": Prior(location=(0.2, 0.08), scale=(0.4, 8), truncated=True),
}


@cache
def known_posterior():
    """Two groups that share their scales and one location, with a boundary at B = 0 and a funnel in t0's scale."""
    design = blank_design(
        2, 1, (0.25, None), groups=("a", "b"), group_sd="shared", by_group=("B", "vc"), priors=PRIORS,
        formulas={"A": 0.8, "ve": 1.0}, contaminants={"rate": 0.3, "rt": (0, 1.5)},
    )  # fmt: skip
    likelihood, rng = Likelihood(simulated(design, typical_values(design, B=0.5))), np.random.default_rng(1)
    location, scale = draw_prior(design, rng, (1_500_000,))
    person = draw_people(design, location, scale, rng)
    by_person = likelihood.by_person(person)
    total = by_person.sum(axis=1)
    kept = np.flatnonzero((total - total.max() > np.log(rng.random(len(total)))) & (scale.min(axis=(1, 2)) > 1e-12))
    assert len(kept) > STARTS
    return likelihood, sweep.Draws(*(part[kept[:STARTS]] for part in (location, scale, person, by_person)))


@cache
def tuned():
    """The surrogate is exact here, so that no final test can hide a fault in a move."""
    likelihood, draws = known_posterior()
    chains = sweep.Draws(*(part[None] for part in draws))
    target = tuning.tune(likelihood, chains, None)
    mixtures = mixtures_of(likelihood, chains, np.ones(4, bool))
    plan = plan_of(likelihood, target.laplace, mixtures, even_weights(likelihood.design), np.ones(4), chains)
    surrogate = Surrogate(likelihood.model, surrogate_nodes(likelihood, np.ones(4)), np.zeros((4, 3)))
    return target._replace(surrogate=surrogate), plan._replace(
        ridges=np.array([[-1.0, 1, 0]]), non_decision_points=plan.history * [0, 0, 1]
    )


def statistics(draws):
    flat = np.hstack([part.reshape(STARTS, -1) for part in draws])
    start = np.hstack([part.reshape(STARTS, -1) for part in known_posterior()[1]])
    ranks = np.column_stack([np.searchsorted(np.sort(old), new) for old, new in zip(start.T, flat.T, strict=True)])
    scores = ranks / STARTS - 0.5
    return np.hstack([scores, np.abs(scores)])


def drift(ends):
    """The largest t statistic of any quantity's change, in rank or in distance from the median."""
    change = statistics(ends) - statistics(known_posterior()[1])
    moved = (np.abs(change) > 2 / STARTS).mean(axis=0) > 0.3
    assert moved.any(), "the move did not move"
    return np.abs(stats.ttest_1samp(change[:, moved], 0).statistic).max()


def ends_of(advance):
    """`advance(state, rng)` moves a state in place."""
    likelihood, starts = known_posterior()
    location, scale, person, rng = (
        starts.location.copy(),
        starts.scale.copy(),
        starts.person.copy(),
        np.random.default_rng(2),
    )
    group = likelihood.design.subject_group
    for k in range(STARTS):
        state = state_at(likelihood.design, location[k], scale[k], person[k])
        advance(state, rng)
        person[k] = location[k, group] + scale[k, group] * state.deviation
    return sweep.Draws(location, scale, person, likelihood.by_person(person))


def sweeps(kinds, target=None, exact=True):
    likelihood, plan = known_posterior()[0], tuned()[1]
    # Nobody here has a sharp edge or a ridge, so the tuned schedule has no such moves of its own.
    added = [(kind, person, 0, 1) for kind in (sweep.NON_DECISION_JUMP, sweep.RIDGE) for person in range(4)]
    schedule = np.concatenate([plan.schedule, np.array(added, sweep.MOVE)])
    schedule = schedule[np.isin(schedule["kind"], kinds)]
    schedule["chance"] = 1
    plan, target = plan._replace(schedule=schedule, exact=exact), target or tuned()[0]
    out = sweep.Draws(*(part[:1].copy() for part in known_posterior()[1]))

    def advance(state, rng):
        sweep.advance(target, likelihood.nodes, plan, state, np.full(5, 0.5), chains.new_work(state), SWEEPS, out, rng)

    return ends_of(advance)


@pytest.mark.parametrize("kind", KINDS)
def test_each_move_keeps_the_posterior(kind):
    assert drift(sweeps([getattr(sweep, kind)], exact=False)) < LIMIT


def test_the_exact_test_corrects_a_wrong_surrogate_and_is_needed():
    target = tuned()[0]
    wrong = target._replace(surrogate=target.surrogate._replace(tilt=np.tile([0.5, 0.2, 1.0], (4, 1))))
    assert drift(sweeps(range(len(KINDS)), wrong)) < LIMIT
    assert drift(sweeps(range(len(KINDS)), wrong, exact=False)) > LIMIT


def broken(module, right, wrong, **replaced):
    """A copy of the module with one piece of its source changed, which never touches the cache on disk."""
    source = inspect.getsource(module)
    assert source.count(right) == 1
    copy = types.ModuleType(module.__name__)
    copy.njit = numba.njit(error_model="numpy")
    exec(source.replace(right, wrong).replace("@entry_point", "@njit"), vars(copy))
    vars(copy).update(replaced)
    return copy


def drifts(move, variants):
    """For each variant, the drift of chains of `move(target, plan, state, work, turn, variant, rng)`."""
    target, plan = tuned()
    move = macro(move)

    @numba.njit
    def short_chain(target, plan, state, work, variant, rng):
        for person, group in enumerate(target.hierarchy.group):
            update_surrogate(target.hierarchy, target.surrogate, state, person, state.surrogate_values[:0])
            build_covariance(work.covariance[person], target.laplace.curvature[person], state.scale[group])
        for turn in range(4 * SWEEPS):
            move(target, plan, state, work, turn, variant, rng)

    return [
        drift(ends_of(lambda state, rng, v=variant: short_chain(target, plan, state, chains.new_work(state), v, rng)))
        for variant in variants
    ]


def test_crossover_and_jumps_fail_with_a_lopsided_difference():
    de_mcz_move = broken(crossover, "- population[second, j])", "- 0.8 * population[second, j])").de_mcz_move

    def move(target, plan, state, work, turn, variant, rng):
        k, (factor, along_edge) = turn % 4, variant
        points = plan.non_decision_points[k] if along_edge else plan.history[k]
        de_mcz_move(target, state, work.before_move, work.covariance[k], points, factor, k, rng)

    assert min(drifts(move, [(0.97, False), (1.0, False), (1.0, True)])) > LIMIT


def test_fresh_proposals_fail_with_the_wrong_spread_or_without_the_jacobian():
    population_proposal = broken(
        independence,
        "draw_person(state, person, rng)",
        "draw_person(state, person, rng); state.deviation[person, 0] *= 1.3",
    ).population_proposal
    mixture_proposal = broken(independence, "math.log(density) + log_jacobian", "math.log(density)").mixture_proposal

    def move(target, plan, state, work, turn, variant, rng):
        for person in range(4):
            if variant:
                mixture_proposal(target, state, work.before_move, plan.mixtures, person, rng)
            else:
                population_proposal(target, state, work.before_move, person, rng)

    assert min(drifts(move, [True, False])) > LIMIT


def test_the_ridge_move_fails_without_its_jacobian():
    ridge_move = broken(ridge, "log_jacobian -= step", "pass").ridge_move

    def move(target, plan, state, work, turn, variant, rng):
        ridge_move(target, state, work.before_move, plan.ridges[0], turn % 4, rng)

    assert min(drifts(move, [True])) > LIMIT


def test_ridges_are_flat_and_belong_to_people_who_lack_the_first_level():
    design = simulated(
        blank_design(2, 20, factors={"cue": ("a", "b", "c")}, formulas={"t0": "1 + cue", "vc": "1 + cue"})
    )
    design = design.with_trials(design.trials.query("subject == 'all_1' or cue != 'a'").reset_index(drop=True))
    (direction,), flat = ridges_of(design)
    values = typical_values(design)
    moved = np.where(direction < 0, values * np.exp(-0.3), values + 0.3 * direction)
    assert flat == [(1, 0)]
    assert np.isclose(*map(Likelihood(design).by_person, (values, moved))).tolist() == [False, True]


def test_trajectories_fail_with_wrong_momenta_or_without_the_truncation_constant():
    """One broken copy serves both kinds of trajectory, since compiling is slow: each fault is in one kind alone."""
    faults = broken(
        hamiltonian,
        "momentum[k] = normal(rng)",
        "momentum[k] = normal(rng) * (1.0 if block.with_locations else 1.15)",
        potential_of=broken(geometry, "log_positive_mass(location, scale) if", "0.0 if").potential_of,
    )
    fly, HmcBlock = faults.hamiltonian_move, faults.HmcBlock

    def move(target, plan, state, work, turn, variant, rng):
        together = variant
        block = HmcBlock(0 if together else turn % 4, 4 if together else turn % 4 + 1, plan.step_scale, together)
        fly(target, state, work.before_move, work.covariance, work.metric, work.motion, block, 0.5, 3, rng)

    assert min(drifts(move, [True, False])) > LIMIT


def test_group_moves_fail_without_the_truncation_constant_or_the_jacobian():
    no_constant = broken(walk, "(stop - first) * log_positive_mass(location, scale)", "0.0").walk
    faults = broken(
        updates,
        "if not walk(hierarchy, j, measured, 0.0,",
        "if not no_constant(hierarchy, j, measured, 0.0,",
        no_constant=no_constant,
        # Stretching people by another factor than the Laplace approximation's leaves a Jacobian unaccounted for.
        _same_quantile=compiled(lambda deviation, old, new: new.mean + (deviation - old.mean) * (new.sd / old.sd) ** 3),
    )
    group_update = faults.group_update

    def move(target, plan, state, work, turn, variant, rng):
        marginal = variant
        group_update(
            target, state, work.before_move, work.covariance, work.detached, work.measured, turn % 3, marginal, 4, rng
        )

    assert min(drifts(move, [True, False])) > LIMIT


def evolved(evolve_person, evolve_groups):
    """The known draws as one population of plain DE-MCMC."""
    likelihood, starts = known_posterior()
    pair = np.stack([starts.location, starts.scale], axis=-1).transpose(1, 2, 0, 3)
    population = de_mcmc.Ensemble(
        *(part.copy() for part in (starts.person.swapaxes(0, 1), starts.log_likelihood.T, pair))
    )
    hierarchy, rng = hierarchy_of(likelihood.design), np.random.default_rng(3)
    for _ in range(3 * SWEEPS):
        evolve_groups(hierarchy, population, 0.0, rng)
        for person in range(4):
            evolve_person(hierarchy, likelihood.model, likelihood.nodes, population, person, 0.0, rng)
    location, scale = population.pair.transpose(3, 2, 0, 1)
    return sweep.Draws(location, scale, population.person.swapaxes(0, 1), population.log_likelihood.T)


def test_plain_differential_evolution_keeps_the_posterior_and_fails_when_broken():
    assert drift(evolved(de_mcmc.evolve_person, de_mcmc.evolve_groups)) < LIMIT
    density = broken(pairs, "log_positive_mass(location, scale) if", "0.0 if").log_pair_density
    no_constant = broken(de_mcmc, "def evolve_groups", "def evolve_groups", log_pair_density=density)
    assert drift(evolved(de_mcmc.evolve_person, no_constant.evolve_groups)) > LIMIT
    ratio = broken(pairs, "log_ratio += 0.5 * (", "log_ratio += 0.4 * (").with_prior_ratio
    no_prior = broken(de_mcmc, "def evolve_person", "def evolve_person", with_prior_ratio=ratio)
    assert drift(evolved(no_prior.evolve_person, de_mcmc.evolve_groups)) > LIMIT
