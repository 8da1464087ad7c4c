"""q(x | s) and q(I) for all components at once.

Rows are independent given q(Theta), so they go through in blocks. Rows are each array's last axis.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from classtering.model import Data, Membership, Model, Statistics

BLOCK_ENTRIES = 2**17  # Of an (S, k, rows) array: small enough to stay in the cache.
MIN_BLOCK_ROWS = 256
LOG_NEGLIGIBLE = -100.0  # exp() of less changes no sum, and subnormal numbers are slow.


@dataclass(frozen=True)
class Projection:
    """The part of the q(x) update that is the same for every row."""

    weights: np.ndarray  # (S, k + 1, d + 1): maps [y, 1] to h, and to the evidence's linear part
    cov: np.ndarray  # (S, k, k): (I + E[Lambda^T Psi^-1 Lambda])^-1
    log_det: np.ndarray  # (S,): ln |cov|
    precision: np.ndarray  # (d,): 1 / Psi


class Indicators(NamedTuple):
    """q(I_n) = q(s_n) q(l_n | s_n). A labelled row has l_n = c_n."""

    responsibility: np.ndarray  # (S, n): q(s_n)
    class_given_component: np.ndarray  # (S, K): q(l | s), the same for every unlabelled row
    entropy: np.ndarray  # (S,): -sum_n q(s_n) ln q(s_n)
    row_bound: np.ndarray  # (n,)


def project(model: Model) -> Projection:
    """Prepare `update_factors` for any rows."""
    k, psi = model.n_factors, model.priors.psi
    gram = model.loadings.gram(1 / psi)
    inverse_cov = np.eye(k) + gram[:, :k, :k]
    log_det = -np.linalg.slogdet(inverse_cov)[1]
    offset = -gram[:, :, k]
    offset[:, k] = 0.5 * (offset[:, k] + log_det - np.log(2 * np.pi * psi).sum())
    weights = np.concatenate([model.loadings.mean.mT / psi, offset[:, :, None]], axis=2)
    return Projection(weights, np.linalg.inv(inverse_cov), log_det, 1 / psi)


def update_factors(data: Data, projection: Projection) -> tuple[np.ndarray, np.ndarray]:
    """The means of q(x_n | s), (S, k, n), and the evidence that they attain (D6), (S, n)."""
    S, m, _ = projection.weights.shape
    linear = (projection.weights.reshape(S * m, -1) @ data.extended.T).reshape(S, m, -1)
    h = linear[:, :-1]  # E[Lambda^T Psi^-1 (y - mu)]
    mean = projection.cov @ h
    evidence = np.einsum("skn,skn->sn", h, mean)
    evidence -= data.squares @ projection.precision
    evidence *= 0.5
    evidence += linear[:, -1]
    return mean, evidence


def update_indicators(data: Data, evidence: np.ndarray, model: Model) -> Indicators:
    """q(s_n, l_n), proportional to exp(E ln pi_s + E ln beta_s(l) + evidence) p(c_n | l)."""
    beta = np.exp(model.beta.mean_log)
    any_class = beta.sum(axis=1, keepdims=True)  # Eq. 3: an unlabelled row may have any l.
    log_any_class = np.log(any_class)
    log_q = evidence + (model.pi.mean_log[:, None] + log_any_class)
    log_q[:, data.labelled] += (model.beta.mean_log - log_any_class) @ data.one_hot.T
    peak = log_q.max(axis=0)
    log_q -= peak
    q = np.exp(np.maximum(log_q, LOG_NEGLIGIBLE, out=log_q))
    total = q.sum(axis=0)
    q /= total
    log_total = np.log(total)
    entropy = q @ log_total - np.vecdot(q, log_q)
    return Indicators(q, beta / any_class, entropy, peak + log_total)


def summarise(
    data: Data, x: np.ndarray, indicators: Indicators, projection: Projection
) -> Statistics:
    """Sum q(H) over the rows."""
    q = indicators.responsibility
    S, k, n = x.shape
    weighted = np.empty((S, k + 1, n))  # q(s_n) E[x~]
    np.multiply(x, q[:, None, :], out=weighted[:, :k])
    weighted[:, k] = q
    sums = (weighted.reshape(-1, n) @ data.extended).reshape(S, k + 1, -1)
    sizes = sums[:, k, -1]
    xx = np.empty((S, k + 1, k + 1))
    xx[:, :k, :k] = weighted[:, :k] @ x.mT + sizes[:, None, None] * projection.cov
    xx[:, k, :] = xx[:, :, k] = sums[:, :, -1]
    labelled = q[:, data.labelled] @ data.one_hot
    n_unlabelled = np.maximum(sizes - labelled.sum(axis=1), 0)
    return Statistics(
        xx=xx,
        yx=sums[:, :, :-1].mT,
        yy=q @ data.squares,
        x_log_det=sizes * projection.log_det,
        labelled=labelled,
        unlabelled=n_unlabelled[:, None] * indicators.class_given_component,
        entropy=indicators.entropy
        + n_unlabelled * entr(indicators.class_given_component).sum(axis=1),
    )


def blocks(data: Data, model: Model) -> Iterator[Data]:
    """The rows in consecutive blocks, so that memory does not grow with n S k."""
    size = max(BLOCK_ENTRIES // (model.n_components * (model.n_factors + 1)), MIN_BLOCK_ROWS)
    if len(data) <= size:
        yield data
    else:
        yield from (data.take(slice(start, start + size)) for start in range(0, len(data), size))


def infer(data: Data, model: Model) -> Iterator[Membership]:
    """q(s_n) for each block of rows."""
    projection = project(model)
    for block in blocks(data, model):
        indicators = update_indicators(block, update_factors(block, projection)[1], model)
        yield Membership(indicators.responsibility, indicators.row_bound)


def update_hidden(data: Data, model: Model) -> Statistics:
    """Update q(x), then q(I), for all rows, and keep their sums."""
    projection = project(model)

    def visit(block: Data) -> Statistics:
        x, evidence = update_factors(block, projection)
        indicators = update_indicators(block, evidence, model)
        return summarise(block, x, indicators, projection)

    return reduce(add, map(visit, blocks(data, model)))
