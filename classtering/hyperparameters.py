"""The hyperparameters that maximise F, within limits that keep it finite.

D13 to D16 are equations of docs/derivation.md.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma

from classtering.bound import squared_errors
from classtering.model import Dirichlet, Gamma, Loadings, Statistics

# When all components agree, F rises for ever with the concentration of their prior.
# A copy of a component would then cost nothing.
A_STAR_LIMITS = (1e-3, 1e3)
ALPHA_PER_COMPONENT_LIMITS = (1e-3, 10.0)


def update_psi(
    statistics: Statistics,
    loadings: Loadings,
    floor: np.ndarray | float = 0.0,
    isotropic: bool = False,
) -> np.ndarray:
    """Psi: each column's expected squared residual, or their mean, and at least `floor`."""
    psi = squared_errors(statistics, loadings).sum(axis=0) / statistics.sizes.sum()  # D13
    if isotropic:
        return np.full_like(psi, max(psi.mean(), np.mean(floor)))
    return np.maximum(psi, floor)


def update_mean_prior(
    loadings: Loadings, max_nu_star: float = math.inf
) -> tuple[np.ndarray, np.ndarray]:
    """mu* and nu*: the mean and the precision of the components' means."""
    mu = loadings.mean[:, :, -1]
    mu_star = mu.sum(axis=0) / len(mu)  # D14
    variance = ((mu - mu_star) ** 2 + loadings.variance[:, :, -1]).sum(axis=0) / len(mu)
    return mu_star, np.minimum(1 / variance, max_nu_star)


def update_ard_prior(nu: Gamma) -> tuple[float, float]:
    """a* and b*: the Gamma that has the average E[nu] and E[ln nu] of all factors."""
    mean = nu.mean.sum() / nu.mean.size
    gap = math.log(mean) - nu.mean_log.sum() / nu.mean.size
    a_star = _summit(lambda a: math.log(a) - digamma(a) - gap, *A_STAR_LIMITS)  # D15
    return a_star, a_star / mean


def update_alpha(pi: Dirichlet) -> float:
    """alpha*: the strength of the symmetric Dirichlet that has the average E[ln pi]."""
    S = len(pi.counts)
    if S == 1:
        return 1.0  # F does not depend on it.
    mean_log = pi.mean_log.sum() / S
    return S * _summit(  # D16
        lambda each: digamma(S * each) - digamma(each) + mean_log, *ALPHA_PER_COMPONENT_LIMITS
    )


def _summit(slope: Callable[[float], float], low: float, high: float) -> float:
    """Where a concave function with this slope is highest, from `low` to `high`."""
    if slope(low) <= 0:
        return low
    if slope(high) >= 0:
        return high
    # Both slopes are nearly linear in the reciprocal, where the root takes few steps.
    return 1 / brentq(lambda reciprocal: slope(1 / reciprocal), 1 / high, 1 / low)
