"""The update of each factor of q: the one that maximises F while the others stay as they are.

The report gives none. docs/derivation.md derives them, and D1, D2, ... are its equations.
<.> is an average under q.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.linalg import inv, slogdet
from scipy.special import entr, logsumexp

from classtering.model import (
    Data,
    Dirichlet,
    Factors,
    Gamma,
    Indicators,
    Loadings,
    Membership,
    Model,
    Priors,
    Statistics,
)

# q(H): the hidden variables of each row


def update_factors(data: Data, model: Model) -> Factors:
    """q(x_n | s): where row n would lie in the subspace of component s."""
    Y, Psi, S, k = data.Y, model.priors.psi, model.n_components, model.n_factors
    G = model.loadings.gram(1 / Psi)  # <Lambda~^T Psi^-1 Lambda~>
    x, Sigma = np.empty((len(Y), S, k)), np.empty((S, k, k))
    for s in range(S):
        Lambda = model.loadings.mean[s, :, :k]
        Sigma[s] = inv(np.eye(k) + G[s, :k, :k])  # D3
        h = (Y / Psi) @ Lambda - G[s, :k, k]  # D4; the last term is <Lambda^T Psi^-1 mu>
        x[:, s] = h @ Sigma[s]  # D4
    return Factors(x, Sigma)


def row_evidence(data: Data, factors: Factors, model: Model) -> np.ndarray:
    """E_ns, how well component s explains row n: the last two lines of Eq. 3, at any q(x)."""
    Y, Psi, S, k = data.Y, model.priors.psi, model.n_components, model.n_factors
    G = model.loadings.gram(1 / Psi)
    E = np.empty((len(Y), S))
    for s in range(S):
        Lambda_tilde, x, Sigma = model.loadings.mean[s], factors.mean[:, s], factors.cov[s]
        x_tilde = np.column_stack([x, np.ones(len(Y))])
        residual = (  # <(y - Lambda~ x~)^T Psi^-1 (y - Lambda~ x~)>
            np.vecdot(Y / Psi, Y - 2 * x_tilde @ Lambda_tilde.T)
            + np.vecdot(x_tilde @ G[s], x_tilde)
            + np.trace(G[s, :k, :k] @ Sigma)
        )
        kl_x = (np.vecdot(x, x) + np.trace(Sigma) - slogdet(Sigma).logabsdet - k) / 2
        E[:, s] = -kl_x - (np.log(2 * np.pi * Psi).sum() + residual) / 2  # D5
    return E


def update_indicators(data: Data, E: np.ndarray, model: Model) -> Indicators:
    """q(I_n): the probability that row n has component s and class l."""
    c, classes = data.codes[:, None], np.arange(data.n_classes)
    log_p_label = np.where((c == classes) | (c < 0), 0, -np.inf)  # delta(c_n - l); Eq. 3 has none
    log_pi, log_beta = model.pi.mean_log, model.beta.mean_log
    log_q = np.empty((len(data), model.n_components, data.n_classes))
    for s in range(model.n_components):
        log_q[:, s] = log_pi[s] + log_beta[s] + E[:, s, None] + log_p_label  # D7
    log_Z = logsumexp(log_q, axis=(1, 2))
    return Indicators(np.exp(log_q - log_Z[:, None, None]), log_Z)


def summarise(data: Data, factors: Factors, q_I: np.ndarray) -> Statistics:
    """The sums over rows through which q(H) enters F, and so the other updates."""
    Y, (n, S, k) = data.Y, factors.mean.shape
    r = q_I.sum(axis=2)  # q(s_n)
    A, b = np.empty((S, k + 1, k + 1)), np.empty((S, Y.shape[1], k + 1))
    for s in range(S):
        x_tilde = np.column_stack([factors.mean[:, s], np.ones(n)])
        A[s] = (r[:, s] * x_tilde.T) @ x_tilde  # D1
        A[s, :k, :k] += r[:, s].sum() * factors.cov[s]  # <x x^T> = <x><x>^T + Sigma
        b[s] = (r[:, s] * Y.T) @ x_tilde  # D1
    return Statistics(
        xx=A,
        yx=b,
        yy=r.T @ Y**2,  # u of D1
        x_log_det=r.sum(axis=0) * slogdet(factors.cov).logabsdet,
        labelled=q_I[data.codes >= 0].sum(axis=0),
        unlabelled=q_I[data.codes < 0].sum(axis=0),
        entropy=entr(q_I).sum(axis=(0, 2)),
    )


def update_hidden(data: Data, model: Model) -> Statistics:
    """q(x), then q(I), and their sums."""
    factors = update_factors(data, model)
    indicators = update_indicators(data, row_evidence(data, factors, model), model)
    return summarise(data, factors, indicators.joint)


def infer(data: Data, model: Model) -> Iterator[Membership]:
    """q(s_n) of any rows, new ones too: the same two updates, with q(Theta) left as it is."""
    factors = update_factors(data, model)
    indicators = update_indicators(data, row_evidence(data, factors, model), model)
    yield Membership(indicators.joint.sum(axis=2).T, indicators.row_bound)


# q(Theta): the parameters


def update_loadings(statistics: Statistics, nu: Gamma, priors: Priors) -> Loadings:
    """q(Lambda~): a Bayesian regression of each column of Y on x~, in each component."""
    A, b, Psi = statistics.xx, statistics.yx, priors.psi
    S, d, k = len(A), len(Psi), nu.mean.shape[1]
    mean, C = np.empty((S, d, k + 1)), np.empty((S, d, k + 1, k + 1))
    for s in range(S):
        for i in range(d):
            prior_precision = np.diag([*nu.mean[s], priors.nu_star[i]])
            prior_mean = np.append(np.zeros(k), priors.mu_star[i])
            C[s, i] = inv(prior_precision + A[s] / Psi[i])  # D8
            mean[s, i] = C[s, i] @ (prior_precision @ prior_mean + b[s, i] / Psi[i])  # D9
    return Loadings(mean, C, slogdet(C).logabsdet)


def update_nu(loadings: Loadings, priors: Priors) -> Gamma:
    """q(nu): a short column of Lambda gets a high precision, which shortens it further (ARD)."""
    d = len(priors.psi)
    rate = priors.b_star + loadings.column_norms / 2  # D10
    shape = np.full_like(rate, priors.a_star + d / 2)  # D10
    return Gamma(shape, rate)


def update_pi(statistics: Statistics, priors: Priors) -> Dirichlet:
    """q(pi): the prior's counts plus each component's rows."""
    N = statistics.sizes
    return Dirichlet(priors.alpha_star / len(N) + N)  # D11


def update_beta(statistics: Statistics, priors: Priors) -> Dirichlet:
    """q(beta): the prior's counts plus each component's rows by class, unlabelled too (Eq. 3)."""
    N = statistics.labelled + statistics.unlabelled
    return Dirichlet(priors.gamma_star / N.shape[1] + N)  # D12


class Engine(NamedTuple):
    """The three costly steps, which `classtering.engine` computes faster."""

    update_hidden: Callable[[Data, Model], Statistics]
    update_loadings: Callable[[Statistics, Gamma, Priors], Loadings]
    infer: Callable[[Data, Model], Iterator[Membership]]  # for consecutive blocks of rows


LITERAL = Engine(update_hidden, update_loadings, infer)
