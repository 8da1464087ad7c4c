"""Properties of the updates and of F, on random states far from any optimum."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from classtering.bound import lower_bound
from classtering.hyperparameters import (
    A_STAR_LIMITS,
    ALPHA_PER_COMPONENT_LIMITS,
    update_alpha,
    update_ard_prior,
    update_mean_prior,
    update_psi,
)
from classtering.model import Factors
from classtering.sweeps import Settings, State, sweep
from classtering.updates import (
    infer,
    row_evidence,
    summarise,
    update_beta,
    update_factors,
    update_indicators,
    update_loadings,
    update_nu,
    update_pi,
)


def with_priors(model, **changes):
    return replace(model, priors=replace(model.priors, **changes))


def new_mean_prior(model):
    mu_star, nu_star = update_mean_prior(model.loadings)
    return with_priors(model, mu_star=mu_star, nu_star=nu_star)


def new_ard_prior(model):
    a_star, b_star = update_ard_prior(model.nu)
    return with_priors(model, a_star=a_star, b_star=b_star)


UPDATES = {
    "loadings": lambda m, s: replace(m, loadings=update_loadings(s, m.nu, m.priors)),
    "nu": lambda m, s: replace(m, nu=update_nu(m.loadings, m.priors)),
    "pi": lambda m, s: replace(m, pi=update_pi(s, m.priors)),
    "beta": lambda m, s: replace(m, beta=update_beta(s, m.priors)),
    "psi": lambda m, s: with_priors(m, psi=update_psi(s, m.loadings, floor=0.4)),
    "mean prior": lambda m, s: new_mean_prior(m),
    "ard prior": lambda m, s: new_ard_prior(m),
    "alpha": lambda m, s: with_priors(m, alpha_star=update_alpha(m.pi)),
}


def F(model, statistics):
    return lower_bound(model, statistics).total


@given(st.data(), st.permutations(list(UPDATES)))
def test_no_update_lowers_the_bound(problems, source, order):
    data, model = source.draw(problems)
    statistics = State.of(data, model).statistics
    for name in order:
        before, model = model, UPDATES[name](model, statistics)
        assert F(model, statistics) >= F(before, statistics) - 1e-8, name


@given(st.data())
def test_neither_hidden_update_lowers_the_bound(problems, source):
    data, model = source.draw(problems)
    factors = update_factors(data, model)
    evidence = row_evidence(data, factors, model)
    poor_x = Factors(factors.mean + 0.3, 2 * factors.cov)
    poor_indicators = update_indicators(data, -evidence / 10, model)

    def bound(factors, indicators):
        return F(model, summarise(data, factors, indicators.joint))

    start = bound(poor_x, poor_indicators)
    indicators = update_indicators(data, row_evidence(data, poor_x, model), model)
    assert bound(factors, poor_indicators) > start
    assert bound(poor_x, indicators) >= start - 1e-8


@given(st.data())
def test_isotropic_noise_is_the_best_single_variance(problems, source):
    data, model = source.draw(problems)
    statistics = State.of(data, model).statistics
    psi = update_psi(statistics, model.loadings, isotropic=True)
    low, ours, high = (F(with_priors(model, psi=psi * c), statistics) for c in (0.99, 1, 1.01))
    assert ours > max(low, high)


@given(st.data(), st.booleans())
def test_sweeps_never_lower_the_bound(problems, source, learn):
    data, model = source.draw(problems)
    settings = Settings(learn_concentrations=learn)
    state = State.of(data, model)
    for _ in range(25):
        state = sweep(data, state, settings)
    assert np.diff(state.history).min() > -1e-6


@given(st.data())
def test_the_bound_is_the_row_bounds_less_the_divergences(problems, source):
    data, model = source.draw(problems)
    bound = State.of(data, model).bound
    rows = sum(indicators.row_bound.sum() for indicators in infer(data, model))
    assert bound.total == pytest.approx(rows + sum(term.sum() for term in bound[:4]))


@pytest.mark.parametrize("seed", range(5))
def test_concentrations_agree_with_a_scipy_optimiser(random_problem, seed):
    data, model = random_problem(seed, S=4)
    statistics = State.of(data, model).statistics

    def loss(logs):
        a, b, alpha = np.exp(logs)
        return -F(with_priors(model, a_star=a, b_star=b, alpha_star=alpha), statistics)

    limits = np.log([A_STAR_LIMITS, (1e-9, 1e9), 4 * np.array(ALPHA_PER_COMPONENT_LIMITS)])
    found = optimize.minimize(loss, np.zeros(3), jac="3-point", bounds=limits, tol=1e-13)
    ours = [*update_ard_prior(model.nu), update_alpha(model.pi)]
    np.testing.assert_allclose(ours, np.exp(found.x), rtol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_bound_agrees_with_a_monte_carlo_estimate(random_problem, seed):
    """Average ln p(Y, C, H, Theta) - ln q(H, Theta) over draws from q, by SciPy's densities."""
    n, d, k, S, K, draws = 4, 2, 2, 2, 2, 100_000
    data, model = random_problem(seed, n, d, k, S, K)
    rng, priors, each = np.random.default_rng(seed), model.priors, np.arange(draws)
    factors = update_factors(data, model)
    joint = update_indicators(data, row_evidence(data, factors, model), model).joint
    log_ratio = np.zeros(draws)

    def draw(q):
        sample = q.rvs(size=draws, random_state=rng)
        log_ratio[:] -= q.logpdf(sample.T if hasattr(q, "alpha") else sample)
        return sample

    def draw_dirichlet(counts, strength):
        sample = draw(stats.dirichlet(counts))
        log_ratio[:] += stats.dirichlet(np.full(len(counts), strength / len(counts))).logpdf(
            sample.T
        )
        return sample

    pi = draw_dirichlet(model.pi.counts, priors.alpha_star)
    beta = np.array([draw_dirichlet(counts, priors.gamma_star) for counts in model.beta.counts])
    loadings = np.empty((S, draws, d, k + 1))
    for s in range(S):
        pairs = zip(model.nu.shape[s], model.nu.rate[s], strict=True)
        nu = np.column_stack([draw(stats.gamma(a, scale=1 / b)) for a, b in pairs])
        log_ratio += stats.gamma(priors.a_star, scale=1 / priors.b_star).logpdf(nu).sum(axis=1)
        for i in range(d):
            row = draw(
                stats.multivariate_normal(model.loadings.mean[s, i], model.loadings.cov[s, i])
            )
            loadings[s, :, i] = row
            log_ratio += stats.norm(0, nu**-0.5).logpdf(row[:, :k]).sum(axis=1)
            log_ratio += stats.norm(priors.mu_star[i], priors.nu_star[i] ** -0.5).logpdf(row[:, k])
    for row in range(n):
        s, label = np.divmod(rng.choice(S * K, draws, p=joint[row].ravel()), K)
        log_ratio += np.log(pi[each, s] * beta[s, each, label] / joint[row, s, label])
        x = np.ones((draws, k + 1))
        for component in range(S):
            q = stats.multivariate_normal(factors.mean[row, component], factors.cov[component])
            sample, here = q.rvs(draws, random_state=rng), s == component
            x[here, :k] = sample[here]
            log_ratio[here] -= q.logpdf(sample)[here]
        log_ratio += stats.norm.logpdf(x[:, :k]).sum(axis=1)
        fitted = np.einsum("mdk,mk->md", loadings[s, each], x)
        log_ratio += stats.norm(fitted, np.sqrt(priors.psi)).logpdf(data.Y[row]).sum(axis=1)

    error = stats.sem(log_ratio)
    assert error < 0.1
    assert log_ratio.mean() == pytest.approx(State.of(data, model).F, abs=4 * error)
