"""The assignment step that PCKMeans and MPCKMeans share: iterated conditional modes."""

from typing import NamedTuple

import numpy as np

from msaeclust.competitors.centres import UNASSIGNED
from msaeclust.competitors.constraints import Constraints
from msaeclust.competitors.loops import compile_loop


class Penalty(NamedTuple):
    """What breaking a constraint costs, where d is the squared distance of the rows' `points`.

    A must-link costs `must + d`, a cannot-link `cannot - d`. Points with no columns give d = 0.
    """

    points: np.ndarray  # one for each constrained row
    must: float
    cannot: float


def centre_costs(X: np.ndarray, centres: np.ndarray, metric: np.ndarray | float) -> np.ndarray:
    """||x - mu||^2 under a diagonal metric, less the ||x||^2 that all of a row's clusters share."""
    scaled = centres * metric
    costs = X @ (-2 * scaled.T)
    costs += (scaled * centres).sum(axis=1)
    return costs


def numbers_in_a_pass(n_rows: int, constraints: Constraints, n_clusters: int, width: int) -> int:
    """What `assign` holds at once, for `points` that wide: the costs, and the cells' moments."""
    return n_clusters * (n_rows + len(constraints.rows) + (width + 2) * len(constraints.sizes))


def assign(
    costs: np.ndarray,
    labels: np.ndarray,
    constraints: Constraints,
    penalty: Penalty,
    order: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """Move each row to its cheapest cluster, given where the others are at that moment.

    `order` is a permutation of the constrained rows, the only ones whose order matters. Returns
    the new labels, and whether any row chose to pay for a cannot-link.
    """
    rows, apart = constraints.rows, constraints.apart
    new_labels, moving = costs.argmin(axis=1), labels[rows]
    paid = _sweep(
        costs[rows], moving, constraints.groups, apart.indptr, apart.indices, *penalty, order
    )
    new_labels[rows] = moving
    return new_labels, paid


@compile_loop("reassoc")
def _sweep(
    costs: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    first_rival: np.ndarray,
    rivals: np.ndarray,
    points: np.ndarray,
    must: float,
    cannot: float,
    order: np.ndarray,
) -> bool:
    # A cell is the rows of one group in one cluster. Three moments give a row's summed squared
    # distance to them all: sum_j ||x - x_j||^2 = n ||x||^2 - 2 x . sum_j x_j + sum_j ||x_j||^2.
    n_groups, n_clusters, n_columns = len(first_rival) - 1, costs.shape[1], points.shape[1]
    counts = np.zeros((n_groups, n_clusters), dtype=np.int64)
    sums = np.zeros((n_groups, n_clusters, n_columns))
    squares = np.zeros((n_groups, n_clusters))
    norms = (points**2).sum(axis=1)

    def count(i: int, sign: int) -> None:
        group, cluster = groups[i], labels[i]
        if cluster != UNASSIGNED:
            counts[group, cluster] += sign
            squares[group, cluster] += sign * norms[i]
            for j in range(n_columns):
                sums[group, cluster, j] += sign * points[i, j]

    def distance(i: int, group: int, cluster: int) -> float:
        product = 0.0
        for j in range(n_columns):
            product += points[i, j] * sums[group, cluster, j]
        return counts[group, cluster] * norms[i] - 2 * product + squares[group, cluster]

    for i in range(len(labels)):
        count(i, 1)
    paid = False
    for i in order:
        count(i, -1)
        cost, own = costs[i], groups[i]
        opposed = rivals[first_rival[own] : first_rival[own + 1]]
        for h in range(n_clusters):
            if counts[own, h]:  # charging every other cluster is the same as sparing this one
                cost[h] -= counts[own, h] * must + distance(i, own, h)
        for rival in opposed:
            for h in range(n_clusters):
                if counts[rival, h]:
                    cost[h] += counts[rival, h] * cannot - distance(i, rival, h)
        best = cost.argmin()
        if labels[i] == UNASSIGNED or cost[best] < cost[labels[i]]:
            labels[i] = best
        for rival in opposed:
            paid |= counts[rival, labels[i]] > 0
        count(i, 1)
    return paid
