"""q(Lambda~) for all components and columns at once."""

from typing import NamedTuple, Self

import numpy as np

from classtering.model import Gamma, Loadings, Priors, Statistics


class Factored(NamedTuple):
    """q(Lambda~), with row i's covariance as B diag(shrink_i) B^T + mu_variance_i lean_i lean_i^T.

    Row i has precision diag(E nu, nu*_i) + xx / Psi_i. A component's d precisions differ by two
    scalars, so one eigendecomposition inverts them all.
    """

    mean: np.ndarray  # (S, d, k + 1)
    basis: np.ndarray  # (S, k + 1, k): B
    shrink: np.ndarray  # (S, d, k)
    lean: np.ndarray  # (S, d, k + 1)
    mu_variance: np.ndarray  # (S, d, 1)

    @classmethod
    def of(cls, statistics: Statistics, nu: Gamma, priors: Priors) -> Self:
        """The update."""
        S, k = nu.mean.shape
        noise = 1 / priors.psi[:, None]

        # The Lambda block: (diag(E nu) + xx / Psi_i)^-1 = B diag(shrink_i) B^T.
        prior_sd = nu.mean[:, :, None] ** -0.5
        spectrum, rotation = np.linalg.eigh(prior_sd * statistics.xx[:, :k, :k] * prior_sd.mT)
        basis = np.zeros((S, k + 1, k))
        basis[:, :k] = prior_sd * rotation
        shrink = 1 / (1 + noise * spectrum[:, None, :])

        # The mean, by the Schur complement.
        coupling = noise * (statistics.xx[:, k:] @ basis)
        lean = -(coupling * shrink) @ basis.mT
        lean[:, :, k] = 1
        mu_variance = 1 / (priors.nu_star[:, None] + lean @ statistics.xx[:, :, k:] * noise)

        pull = statistics.yx * noise
        pull[:, :, k] += priors.nu_star * priors.mu_star
        mean = (pull @ basis * shrink) @ basis.mT
        mean += lean * (mu_variance * np.vecdot(lean, pull)[:, :, None])
        return cls(mean, basis, shrink, lean, mu_variance)

    @property
    def variance(self) -> np.ndarray:
        """The diagonals of the covariances, (S, d, k + 1)."""
        return self.shrink @ self.basis.mT**2 + self.mu_variance * self.lean**2


def update_loadings(statistics: Statistics, nu: Gamma, priors: Priors) -> Loadings:
    """q(Lambda~), with its covariances written out."""
    mean, basis, shrink, lean, mu_variance = Factored.of(statistics, nu, priors)
    S, d, m = mean.shape
    outer = (basis.mT[:, :, :, None] * basis.mT[:, :, None, :]).reshape(S, m - 1, m * m)
    cov = (shrink @ outer).reshape(S, d, m, m)
    cov += np.einsum("sdi,sdj->sdij", lean * mu_variance, lean)
    log_det = np.log(shrink / nu.mean[:, None]).sum(axis=2) + np.log(mu_variance[:, :, 0])
    return Loadings(mean, cov, log_det)
