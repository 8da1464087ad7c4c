"""Pairwise constrained k-means (Basu, Banerjee and Mooney, SDM 2004). It lowers

J = 1/2 sum_i ||x_i - mu_(l_i)||^2 + w (must-links broken + cannot-links broken).
"""

import numpy as np

from fewlabels.labels import Marker
from fewlabels.parameters import AMOUNT, RandomState
from msaeclust.competitors.assignment import Penalty, assign, centre_costs, numbers_in_a_pass
from msaeclust.competitors.base import Clustering, Competitor
from msaeclust.competitors.centres import initialise, largest_groups, update_centres
from msaeclust.competitors.constraints import Constraints


def assign_pck(
    X: np.ndarray,
    centres: np.ndarray,
    labels: np.ndarray,
    constraints: Constraints,
    weight: float,
    order: np.ndarray,
) -> np.ndarray:
    """The labels after one pass, in which every broken constraint costs `weight`."""
    flat = Penalty(np.empty((len(constraints.rows), 0)), float(weight), float(weight))
    return assign(centre_costs(X, centres, 0.5), labels, constraints, flat, order)[0]


def pck_means(
    X: np.ndarray,
    constraints: Constraints,
    n_clusters: int,
    weight: float,
    max_iter: int,
    rng: np.random.Generator,
) -> Clustering:
    """Alternate assignments and means until no row moves."""
    chosen = largest_groups(constraints, n_clusters)
    centres, labels = initialise(X, constraints, chosen, n_clusters, rng)
    for n_iter in range(1, max_iter + 1):
        previous, order = labels, rng.permutation(len(constraints.rows))
        labels = assign_pck(X, centres, previous, constraints, weight, order)
        if np.array_equal(labels, previous):
            return Clustering(labels, centres, n_iter, converged=True)
        centres = update_centres(X, labels, constraints, n_clusters)
    return Clustering(labels, centres, max_iter, converged=False)


class PCKMeans(Competitor):
    """k-means that pays `weight` for each constraint that it breaks.

    `n_clusters=None` is the number of classes seen, or 8 if under two.
    """

    _rules = Competitor._rules | {"weight": AMOUNT}

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        weight: float = 1.0,
        max_iter: int = 300,
        unlabelled: Marker = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.weight = weight
        self.max_iter = max_iter
        self.unlabelled = unlabelled
        self.random_state = random_state

    def _count_numbers(self, X: np.ndarray, constraints: Constraints, n_clusters: int) -> int:
        in_a_pass = numbers_in_a_pass(len(X), constraints, n_clusters, 0)
        return super()._count_numbers(X, constraints, n_clusters) + in_a_pass

    def _cluster(
        self, X: np.ndarray, constraints: Constraints, n_clusters: int, rng: np.random.Generator
    ) -> Clustering:
        return pck_means(X, constraints, n_clusters, self.weight, self.max_iter, rng)
