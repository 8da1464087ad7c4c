"""The lower bound F of Eq. 2-3, one named term at a time, with every constant."""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from classtering.model import Dirichlet, Gamma, Loadings, Model, Priors, Statistics


class Bound(NamedTuple):
    """The terms of F in the order of Eq. 2. All but the first have one value a component.

    The term ln p(c_n | I_n) is absent: it is 0, because q(I_n) keeps a labelled row in its class.
    """

    neg_kl_pi: np.ndarray
    neg_kl_beta: np.ndarray
    neg_kl_nu: np.ndarray
    neg_kl_loadings: np.ndarray
    indicator: np.ndarray
    neg_kl_x: np.ndarray
    log_likelihood: np.ndarray

    @property
    def by_component(self) -> np.ndarray:
        """Each component's share of F."""
        return np.add.reduce(self[1:])

    @property
    def total(self) -> float:
        """F."""
        return float(self.neg_kl_pi + self.by_component.sum())


def lower_bound(model: Model, statistics: Statistics) -> Bound:
    """Eq. 2 for the labelled rows and Eq. 3 for the others, at any q(Theta) and q(H)."""
    priors = model.priors
    return Bound(
        neg_kl_pi=-kl_dirichlet(model.pi, priors.alpha_star),  # Eq. 2, line 1
        neg_kl_beta=-kl_dirichlet(model.beta, priors.gamma_star),  # line 1
        neg_kl_nu=-kl_nu(model.nu, priors),  # line 2
        neg_kl_loadings=-kl_loadings(model.loadings, model.nu, priors),  # line 2
        indicator=indicator_term(statistics, model.pi, model.beta),  # line 3
        neg_kl_x=-kl_factors(statistics),  # line 4
        log_likelihood=log_likelihood(statistics, model.loadings, priors.psi),  # line 5
    )


def kl_dirichlet(q: Dirichlet, strength: float) -> np.ndarray:
    """KL(q | the symmetric Dirichlet whose counts add up to `strength`)."""
    size = q.counts.shape[-1]
    prior = strength / size
    return (
        gammaln(q.counts.sum(axis=-1))
        - (gammaln(strength) - size * gammaln(prior))
        + ((q.counts - prior) * q.mean_log - gammaln(q.counts)).sum(axis=-1)
    )


def kl_nu(nu: Gamma, priors: Priors) -> np.ndarray:
    """KL(q(nu_s) | Gamma(a*, b*))."""
    a, b = priors.a_star, priors.b_star
    return (
        (nu.shape - a) * digamma(nu.shape)
        - (gammaln(nu.shape) - gammaln(a))
        + a * np.log(nu.rate / b)
        + (b * nu.mean - nu.shape)
    ).sum(axis=1)


def kl_loadings(loadings: Loadings, nu: Gamma, priors: Priors) -> np.ndarray:
    """KL(q(Lambda~_s) | p(Lambda~_s | nu_s, mu*, nu*)), averaged over q(nu_s)."""
    _, d, m = loadings.mean.shape
    mu_error = (loadings.mean[:, :, -1] - priors.mu_star) ** 2 + loadings.variance[:, :, -1]
    return 0.5 * (
        (nu.mean * loadings.column_norms - d * nu.mean_log).sum(axis=1)
        + (priors.nu_star * mu_error - np.log(priors.nu_star) - loadings.log_det).sum(axis=1)
        - d * m  # The authors' program has this constant with the other sign.
    )


def indicator_term(statistics: Statistics, pi: Dirichlet, beta: Dirichlet) -> np.ndarray:
    """The sum over rows of E[ln pi_s + ln beta_s(l) - ln q(I_n)]."""
    return (
        statistics.sizes * pi.mean_log
        + np.vecdot(statistics.labelled + statistics.unlabelled, beta.mean_log)
        + statistics.entropy
    )


def kl_factors(statistics: Statistics) -> np.ndarray:
    """The sum over rows of q(s_n) KL(q(x_n | s) | N(0, I))."""
    xx = statistics.xx[:, :-1, :-1]
    return 0.5 * (
        xx.trace(axis1=1, axis2=2) - statistics.x_log_det - xx.shape[1] * statistics.sizes
    )


def squared_errors(statistics: Statistics, loadings: Loadings) -> np.ndarray:
    """The sum over rows of q(s_n) E(y_n - Lambda~_s x~)^2, (S, d): D2 in docs/derivation.md."""
    S, d, m = loadings.mean.shape
    spread = loadings.cov.reshape(S, d, m * m) @ statistics.xx.reshape(S, m * m, 1)  # tr(A cov)
    fitted = np.vecdot(loadings.mean @ statistics.xx - 2 * statistics.yx, loadings.mean)
    return statistics.yy + fitted + spread[:, :, 0]


def log_likelihood(statistics: Statistics, loadings: Loadings, psi: np.ndarray) -> np.ndarray:
    """The sum over rows of q(s_n) E ln p(y_n | Lambda~_s, x_n, Psi)."""
    errors = squared_errors(statistics, loadings)
    return -0.5 * (statistics.sizes * np.log(2 * np.pi * psi).sum() + errors @ (1 / psi))
