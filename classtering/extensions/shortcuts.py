"""Our extension: three steps along the ridges of F that one-factor updates only creep along.

Each moves one factor as if another followed it. The updates of q(Theta) must come next; F is then
at least what it was.
"""

from dataclasses import replace

import numpy as np
from scipy.special import entr, gammaln

from classtering.engine.loadings import Factored
from classtering.model import Gamma, Model, Priors, Statistics
from classtering.sweeps import Settings, State

MAX_STEP = 2.0
MAX_PRECISION = 1e9


def take_shortcuts(state: State, settings: Settings) -> State:
    """All three steps, as `Settings.before_sweep`."""
    model = state.model
    statistics = settle_classes(realign_factors(state.statistics, model), model.priors)
    nu, priors = hasten_ard(statistics, model.nu, model.priors, settings.learn_concentrations)
    return State(replace(model, nu=nu, priors=priors), statistics)


def realign_factors(statistics: Statistics, model: Model) -> Statistics:
    """Shift, rotate and stretch each component's x, with the inverse map applied to Lambda~.

    Lambda~ x~ stays the same, so only the priors and entropies of x and Lambda~ choose the map.
    """
    S, d, m = model.loadings.mean.shape
    k, priors, sizes = m - 1, model.priors, statistics.sizes

    # x -> x - shift and mu -> mu + Lambda shift. F is quadratic in the shift.
    gram = model.loadings.gram(priors.nu_star)
    towards_prior = (priors.nu_star * priors.mu_star) @ model.loadings.mean - gram[:, k]
    curvature = gram[:, :k, :k] + sizes[:, None, None] * np.eye(k)
    slope = (statistics.xx[:, k] + towards_prior)[:, :k, None]
    transform = np.tile(np.eye(m), (S, 1, 1))
    transform[:, :k, k:] = -np.linalg.solve(curvature, slope)
    xx = transform[:, :k] @ statistics.xx @ transform[:, :k].mT

    # The best axes whiten xx and make E[Lambda^T Lambda] diagonal, with the longest column
    # under the weakest ARD precision.
    root = np.linalg.cholesky(xx)
    norms, axes = np.linalg.eigh(root.mT @ model.loadings.gram(np.ones(d))[:, :k, :k] @ root)
    each, order = np.arange(S)[:, None], (-model.nu.mean).argsort(axis=1).argsort(axis=1)
    cost = model.nu.mean * norms[each, order]

    # Along each axis, the best sum of squares u solves u^2 - (size - d) u = cost.
    half = (sizes[:, None] - d) / 2
    larger = np.abs(half) + np.sqrt(half**2 + cost)
    squares = np.where(half > 0, larger, cost / larger)
    turn = np.sqrt(squares)[:, :, None] * axes.mT[each, order] @ np.linalg.inv(root)
    transform[:, :k] = turn @ transform[:, :k]
    log_det = np.log(squares / root.diagonal(axis1=1, axis2=2) ** 2).sum(axis=1)
    return replace(
        statistics,
        xx=transform @ statistics.xx @ transform.mT,
        yx=statistics.yx @ transform.mT,
        x_log_det=statistics.x_log_det + sizes * log_det,
    )


def hasten_ard(
    statistics: Statistics, nu: Gamma, priors: Priors, move_prior: bool
) -> tuple[Gamma, Priors]:
    """A minorise-maximise step in q(nu), and in b* if `move_prior`, as q(Lambda~) follows.

    The plain updates only add a constant to the precision of a spare factor in each sweep, so F
    would creep up for hundreds of sweeps and blur the comparison of models.
    """
    loadings = Factored.of(statistics, nu, priors)
    squares = (loadings.mean[:, :, :-1] ** 2).sum(axis=1)
    determined = np.maximum(1 - nu.mean[:, None] * loadings.variance[:, :, :-1], 0).sum(axis=1)
    if move_prior:  # All precisions by one factor, and b* by its inverse.
        factor = np.sqrt(determined.sum() / (np.vdot(nu.mean, squares) + 1e-300))
        factor = max(min(factor, MAX_STEP, max(MAX_PRECISION / nu.mean.max(), 1)), 1 / MAX_STEP)
        priors = replace(priors, b_star=priors.b_star / factor)
    a, scale = priors.a_star, 2 * priors.b_star + squares
    mean = (a + np.sqrt(a**2 + scale * determined * nu.mean)) / scale
    shape = np.full_like(mean, a + len(priors.psi) / 2)
    return Gamma(shape, shape / mean), priors


def settle_classes(statistics: Statistics, priors: Priors) -> Statistics:
    """Move q(l | s) to where it and q(beta) would end, for each component where that raises F.

    The unlabelled rows echo q(beta) back to itself, so the plain updates move it by only the
    labelled share of the rows in each sweep.
    """
    K = statistics.labelled.shape[1]
    known = priors.gamma_star / K + statistics.labelled
    # exp(digamma(c)) is about c - 1/2, which gives the fixed point; with no label, stay as it is.
    share = np.maximum(known - 0.5, 0) + 1e-9 * statistics.unlabelled + 1e-300
    share *= (statistics.unlabelled.sum(axis=1) / share.sum(axis=1))[:, None]
    both = np.stack([statistics.unlabelled, share])
    entropy = entr(both).sum(axis=2)  # Of q(l | s), but for a term that the two share.
    before, after = gammaln(known + both).sum(axis=2) + entropy
    return replace(
        statistics,
        unlabelled=np.where((after > before)[:, None], share, statistics.unlabelled),
        entropy=statistics.entropy + (after > before) * (entropy[1] - entropy[0]),
    )
