"""q(Lambda~) for all components and columns at once."""

import numpy as np

from classtering.model import Gamma, Loadings, Priors, Statistics


def update_loadings(statistics: Statistics, nu: Gamma, priors: Priors) -> Loadings:
    """q(Lambda~). Row i has precision diag(E nu, nu*_i) + xx / Psi_i.

    A component's d precisions differ by two scalars, so one eigendecomposition inverts them all.
    """
    S, d, m = statistics.yx.shape
    k = m - 1
    noise = 1 / priors.psi[:, None]

    # The Lambda block: (diag(E nu) + xx / Psi_i)^-1 = basis diag(shrink_i) basis^T.
    prior_sd = nu.mean[:, :, None] ** -0.5
    spectrum, rotation = np.linalg.eigh(prior_sd * statistics.xx[:, :k, :k] * prior_sd.mT)
    basis = np.zeros((S, m, k))
    basis[:, :k] = prior_sd * rotation
    shrink = 1 / (1 + noise * spectrum[:, None, :])

    # The mean, by the Schur complement: it adds mu_variance_i lean_i lean_i^T.
    coupling = noise * (statistics.xx[:, k:] @ basis)
    lean = -(coupling * shrink) @ basis.mT
    lean[:, :, k] = 1
    mu_variance = 1 / (priors.nu_star + (lean @ statistics.xx[:, :, k:] * noise)[:, :, 0])

    outer = (basis.mT[:, :, :, None] * basis.mT[:, :, None, :]).reshape(S, k, m * m)
    cov = (shrink @ outer).reshape(S, d, m, m)
    cov += np.einsum("sdi,sdj->sdij", lean * mu_variance[:, :, None], lean)
    log_det = np.log(shrink * prior_sd.mT**2).sum(axis=2) + np.log(mu_variance)

    pull = statistics.yx * noise
    pull[:, :, k] += priors.nu_star * priors.mu_star
    return Loadings(np.einsum("sdij,sdj->sdi", cov, pull), cov, log_det)
