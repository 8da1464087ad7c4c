"""q(x | s) and q(I) for all components at once.

Rows are independent given q(Theta), so they go through in blocks. Rows are each array's last axis.
The mean of x is linear in [y, 1], so it is never formed: one product gives a block's evidence,
and one more its sums.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from classtering.model import Data, Membership, Model, Statistics

BLOCK_ENTRIES = 2**17  # Of a (k, S, rows) array: small enough to stay in the cache.
MIN_BLOCK_ROWS = 256
LOG_NEGLIGIBLE = -100.0  # exp() of less changes no sum, and subnormal numbers are slow.


class Projection(NamedTuple):
    """The part of the updates that is the same for every row.

    With R^T R the covariance of q(x), z = R E[Lambda^T Psi^-1 (y - mu)] has E[x] = R^T z.
    """

    weights: np.ndarray  # (k + 1, S, d + 1): maps [y, 1] to z, and to the evidence's linear part
    root: np.ndarray  # (S, k, k): R
    log_det: np.ndarray  # (S,): ln |R^T R|
    log_prior: np.ndarray  # (S, K + 1): ln p(s, l) of each class, and last of any class (Eq. 3)


class Sums(NamedTuple):
    """Sums over some rows, weighted by q(s_n)."""

    zy: np.ndarray  # (k + 1, S, d + 1): of [z, 1] [y, 1]^T
    yy: np.ndarray  # (S, d)
    labelled: np.ndarray  # (S, K)
    entropy: np.ndarray  # (S,): of -ln q(s_n)

    def plus(self, other: Sums) -> Sums:
        """The sums over the rows of both."""
        return Sums(*map(np.add, self, other, strict=True))


type MapBlocks = Callable[[Callable[[Data], Sums], Iterable[Data]], Iterable[Sums]]


def project(model: Model) -> Projection:
    """Prepare for any rows."""
    k, psi = model.n_factors, model.priors.psi
    gram = model.loadings.gram(1 / psi)
    root = np.linalg.inv(np.linalg.cholesky(np.eye(k) + gram[:, :k, :k]))
    log_det = 2 * np.log(root.diagonal(axis1=1, axis2=2)).sum(axis=1)
    offset = -gram[:, :, k]
    offset[:, k] = 0.5 * (offset[:, k] + log_det - np.log(2 * np.pi * psi).sum())
    weights = np.concatenate([model.loadings.mean.mT / psi, offset[:, :, None]], axis=2)
    weights[:, :k] = root @ weights[:, :k]
    log_beta = model.beta.mean_log
    log_any_class = np.logaddexp.reduce(log_beta, axis=1, keepdims=True)
    log_prior = model.pi.mean_log[:, None] + np.concatenate([log_beta, log_any_class], axis=1)
    return Projection(np.ascontiguousarray(weights.swapaxes(0, 1)), root, log_det, log_prior)


def row_evidence(data: Data, projection: Projection) -> tuple[np.ndarray, np.ndarray]:
    """[z, 1], (k + 1, S, n), and the evidence (D6), (S, n), but for its term in y^T Psi^-1 y.

    That term is the same for all components.
    """
    m, S, _ = projection.weights.shape
    z = (projection.weights.reshape(m * S, -1) @ data.extended.T).reshape(m, S, -1)
    evidence = np.einsum("ksn,ksn->sn", z[:-1], z[:-1])
    evidence *= 0.5
    evidence += z[-1]
    z[-1] = 1
    return z, evidence


def share_rows(
    data: Data, evidence: np.ndarray, projection: Projection
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """q(s_n), its logarithm, which overwrites `evidence`, and that of each row's normaliser."""
    log_q, rows, any_class = evidence, data.labelled, projection.log_prior[:, -1:]
    log_q += any_class
    log_q[:, rows] += projection.log_prior[:, data.codes[rows]] - any_class
    peak = log_q.max(axis=0)
    log_q -= peak
    q = np.exp(np.maximum(log_q, LOG_NEGLIGIBLE, out=log_q))
    total = q.sum(axis=0)
    q /= total
    log_total = np.log(total)
    log_q -= log_total
    return q, log_q, peak + log_total


def sum_block(projection: Projection, data: Data) -> Sums:
    """Update q(x) and q(I) of some rows."""
    z, evidence = row_evidence(data, projection)
    q, log_q, _ = share_rows(data, evidence, projection)
    z *= q
    zy = (z.reshape(-1, len(data)) @ data.extended).reshape(projection.weights.shape)
    labelled = np.zeros((len(q), data.n_classes))
    np.add.at(labelled.T, data.codes[data.labelled], q.T[data.labelled])
    return Sums(zy, (q @ np.square(data.extended))[:, :-1], labelled, -np.vecdot(q, log_q))


def summarise(sums: Sums, projection: Projection) -> Statistics:
    """From the sums of z to those of x, and from q(s_n) to q(s_n, l_n)."""
    zy, to_z = sums.zy.swapaxes(0, 1), projection.weights[:-1].swapaxes(0, 1)
    root, sizes = projection.root, zy[:, -1, -1]
    S, k, _ = root.shape
    xy = np.concatenate([root.mT @ zy[:, :k], zy[:, k:]], axis=1)
    xx = np.empty((S, k + 1, k + 1))
    xx[:, :k, :k] = (xy[:, :k] @ to_z.mT + sizes[:, None, None] * root.mT) @ root
    xx[:, k, :] = xx[:, :, k] = xy[:, :, -1]
    n_unlabelled = np.maximum(sizes - sums.labelled.sum(axis=1), 0)
    q_class = np.exp(projection.log_prior[:, :-1] - projection.log_prior[:, -1:])  # q(l | s)
    return Statistics(
        xx=(xx + xx.mT) / 2,
        yx=xy[:, :, :-1].mT,
        yy=sums.yy,
        x_log_det=sizes * projection.log_det,
        labelled=sums.labelled,
        unlabelled=n_unlabelled[:, None] * q_class,
        entropy=sums.entropy + n_unlabelled * entr(q_class).sum(axis=1),
    )


def blocks(data: Data, model: Model) -> list[Data]:
    """The rows in consecutive blocks, so that memory does not grow with n S k.

    Their sizes are even, and depend on the shapes alone: threads then cannot change a sum.
    """
    most = max(BLOCK_ENTRIES // (model.n_components * (model.n_factors + 1)), MIN_BLOCK_ROWS)
    if len(data) <= most:
        return [data]
    size = -(-len(data) // (2 * -(-len(data) // (2 * most))))
    return [data.take(slice(start, start + size)) for start in range(0, len(data), size)]


def infer(data: Data, model: Model) -> Iterator[Membership]:
    """q(s_n) for each block of rows."""
    projection = project(model)
    for block in blocks(data, model):
        q, _, log_total = share_rows(block, row_evidence(block, projection)[1], projection)
        yield Membership(q, log_total - block.Y**2 @ (0.5 / model.priors.psi))


def update_hidden(data: Data, model: Model, map_blocks: MapBlocks = map) -> Statistics:
    """Update q(x), then q(I), for all rows, and keep their sums."""
    projection = project(model)
    parts = blocks(data, model)
    sums = (map_blocks if len(parts) > 1 else map)(partial(sum_block, projection), parts)
    return summarise(reduce(Sums.plus, sums), projection)
