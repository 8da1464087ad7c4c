"""Where cluster centres start, and how they follow their rows."""

from typing import NamedTuple

import numpy as np

from msaeclust.competitors.constraints import Constraints
from msaeclust.competitors.loops import compile_loop

UNASSIGNED = -1
PERTURBATION = 0.01  # of each column's standard deviation


class Start(NamedTuple):
    """The first centres. The rows that made a centre are in its cluster, the rest unassigned."""

    centres: np.ndarray
    labels: np.ndarray


def largest_groups(constraints: Constraints, n_clusters: int) -> np.ndarray:
    """The groups that start PCKMeans and SeededKMeans: the largest, in their own order.

    Ties go to a group, or a lone row, that cannot link with more groups of several rows.
    """
    sizes = constraints.sizes
    return np.sort(np.lexsort((-(constraints.apart @ (sizes > 1)), -sizes))[:n_clusters])


def farthest_groups(X: np.ndarray, constraints: Constraints, n_clusters: int) -> np.ndarray:
    """The groups that start MPCKMeans, by weighted farthest-first traversal from the largest.

    The distance between two groups' means is weighted by the product of their sizes.
    """
    sizes = constraints.sizes
    if len(sizes) <= n_clusters:
        return np.arange(len(sizes))
    means = group_means(X, constraints)
    # Of equally large groups, the first is the one farthest from the mean of the data.
    chosen = [np.lexsort((np.linalg.norm(means - X.mean(axis=0), axis=1), sizes))[-1]]
    gaps = np.full(len(sizes), np.inf)
    while len(chosen) < n_clusters:
        last = chosen[-1]
        gaps = np.minimum(gaps, sizes * sizes[last] * np.linalg.norm(means - means[last], axis=1))
        gaps[last] = -np.inf
        chosen.append(gaps.argmax())
    return np.sort(chosen)


def initialise(
    X: np.ndarray,
    constraints: Constraints,
    chosen: np.ndarray,
    n_clusters: int,
    rng: np.random.Generator,
) -> Start:
    """Centres at the means of the `chosen` groups, then at perturbations of the global mean."""
    centres = group_means(X, constraints)[chosen]
    if missing := n_clusters - len(chosen):
        noise = PERTURBATION * X.std(axis=0) * rng.standard_normal((missing, X.shape[1]))
        centres = np.vstack([centres, X.mean(axis=0) + noise])
    cluster_of = np.full(len(constraints.sizes), UNASSIGNED)
    cluster_of[chosen] = np.arange(len(chosen))
    labels = np.full(len(X), UNASSIGNED)
    labels[constraints.rows] = cluster_of[constraints.groups]
    return Start(centres, labels)


def group_means(X: np.ndarray, constraints: Constraints) -> np.ndarray:
    """The mean of each group's rows."""
    sizes = constraints.sizes
    return sum_by(X[constraints.rows], constraints.groups, len(sizes)) / sizes[:, None]


def update_centres(
    X: np.ndarray, labels: np.ndarray, constraints: Constraints, n_clusters: int
) -> np.ndarray:
    """Each cluster's mean. An empty one moves to the worst-fitted row that is free to join it."""
    sizes = np.bincount(labels, minlength=n_clusters)
    centres = sum_by(X, labels, n_clusters) / np.maximum(sizes, 1)[:, None]
    if (empty := np.flatnonzero(sizes == 0)).size:
        errors = ((X - centres[labels]) ** 2).sum(axis=1)
        errors[constraints.rows] = -1
        centres[empty] = X[np.argsort(-errors, kind="stable")[: len(empty)]]
    return centres


@compile_loop()
def sum_by(X: np.ndarray, labels: np.ndarray, n_labels: int) -> np.ndarray:
    """The sum of the rows that have each label, from 0 to `n_labels` - 1."""
    sums = np.zeros((n_labels, X.shape[1]))
    for i in range(len(X)):
        total, row = sums[labels[i]], X[i]
        for j in range(len(row)):
            total[j] += row[j]
    return sums
