"""Metric pairwise constrained k-means (Bilenko, Basu and Mooney, ICML 2004). It lowers

J = sum_i (||x_i - mu_(l_i)||_A^2 - log det A)
    + w sum_(broken must-links) ||x_i - x_j||_A^2
    + w sum_(broken cannot-links) (||x' - x''||_A^2 - ||x_i - x_j||_A^2),

where x' and x'' are the two rows farthest apart under A. One diagonal A serves all clusters, and
`metric` is its diagonal.
"""

import numpy as np

from fewlabels.labels import Marker
from fewlabels.parameters import AMOUNT, RandomState
from msaeclust.competitors.assignment import Penalty, assign, centre_costs, numbers_in_a_pass
from msaeclust.competitors.base import Clustering, Competitor
from msaeclust.competitors.centres import farthest_groups, initialise, sum_by, update_centres
from msaeclust.competitors.constraints import Constraints

CONDITIONING = 1e-9  # the share of its trace that is added to a singular scatter
ROUNDING = 1e-11  # a smaller share of a column's sum of squares counts as zero
BLOCK = 256  # rows compared with all others at once


def farthest_span(X: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """(x' - x'')^2 in each column, for the two rows farthest apart under the metric."""
    points = (X - X.mean(axis=0)) * np.sqrt(metric)
    norms = np.einsum("ij,ij->i", points, points)
    order = np.argsort(-norms, kind="stable")
    points, norms = points[order], norms[order]
    radii, longest, pair = np.sqrt(norms), 0.0, (0, 0)
    for start in range(0, len(X), BLOCK):
        # By the triangle inequality, later rows are too near the mean to beat the longest.
        stop = np.count_nonzero(radii + radii[start] > np.sqrt(longest))
        if stop <= start:
            break
        block, others = slice(start, start + BLOCK), slice(start, stop)
        distances = norms[block, None] - 2 * points[block] @ points[others].T + norms[others]
        i, j = np.unravel_index(distances.argmax(), distances.shape)
        if distances[i, j] > longest:
            longest, pair = distances[i, j], (start + int(i), start + int(j))
    return (X[order[pair[0]]] - X[order[pair[1]]]) ** 2


def assign_mpck(
    X: np.ndarray,
    centres: np.ndarray,
    metric: np.ndarray,
    labels: np.ndarray,
    constraints: Constraints,
    weight: float,
    order: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The labels after one pass, and the span of the farthest pair for `update_metric`.

    The search for that pair is quadratic, so a shorter pair is tried first. If no row pays for a
    cannot-link even at that lower price, the true price changes nothing and is never needed.
    """
    costs, linked = centre_costs(X, centres, metric), X[constraints.rows]
    points = linked * np.sqrt(weight * metric)

    def sweep(span: np.ndarray) -> tuple[np.ndarray, bool]:
        penalty = Penalty(points, 0.0, float(weight * metric @ span))
        return assign(costs, labels, constraints, penalty, order)

    span = _long_span(linked, metric)
    new_labels, paid = sweep(span)
    if paid:
        span = farthest_span(X, metric)
        new_labels, _ = sweep(span)
    return new_labels, span


def _long_span(X: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """The span from the outermost row to the row farthest from it."""
    if not len(X):
        return np.zeros_like(metric)
    spans = (X - X[(X**2 @ metric).argmax()]) ** 2
    return spans[(spans @ metric).argmax()]


def violation_scatter(
    X: np.ndarray, labels: np.ndarray, constraints: Constraints, span: np.ndarray
) -> np.ndarray:
    """The two penalty sums of J, column by column and before A and w weigh them."""
    violations = constraints.violations(labels)
    if not any(violations):
        return np.zeros(X.shape[1])
    linked, clusters, n_groups = (
        X[constraints.rows],
        labels[constraints.rows],
        len(constraints.sizes),
    )

    def moments(members: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        x, groups = linked[members], constraints.groups[members]
        counts = np.bincount(groups, minlength=n_groups)[:, None]
        return counts, sum_by(x, groups, n_groups), sum_by(x**2, groups, n_groups)

    # Over the pairs of n rows, sum (x_i - x_j)^2 = n sum x^2 - (sum x)^2.
    counts, sums, squares = moments(slice(None))
    scatter = counts * squares - sums**2  # every must-link
    for cluster in np.unique(clusters):
        counts, sums, squares = moments(clusters == cluster)
        scatter -= counts * squares - sums**2  # the must-links kept
        scatter -= counts * (constraints.apart @ squares) - sums * (constraints.apart @ sums)
    return scatter.sum(axis=0) + violations.cannot_link * span


def update_metric(scatter: np.ndarray, n_rows: int) -> np.ndarray:
    """The diagonal where dJ/dA = 0, given all that A multiplies in J, mended as in the paper."""
    if not (trace := np.abs(scatter).sum()):
        return np.ones_like(scatter)
    if not scatter.all():
        scatter = scatter + CONDITIONING * trace
    return np.maximum(n_rows / scatter, 0)  # the nearest positive semi-definite matrix


def refit_metric(
    X: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    constraints: Constraints,
    weight: float,
    span: np.ndarray,
) -> np.ndarray:
    """The metric for these clusters, whose means are `centres`."""
    squares = np.einsum("ij,ij->j", X, X)
    scatter = squares - np.bincount(labels, minlength=len(centres)) @ centres**2
    scatter += weight * violation_scatter(X, labels, constraints, span)
    scatter[np.abs(scatter) <= ROUNDING * squares] = 0
    return update_metric(scatter, len(X))


def mpck_means(
    X: np.ndarray,
    constraints: Constraints,
    n_clusters: int,
    weight: float,
    max_iter: int,
    rng: np.random.Generator,
) -> Clustering:
    """From the Euclidean metric, alternate assignments, means and metric until no row moves."""
    chosen = farthest_groups(X, constraints, n_clusters)
    centres, labels = initialise(X, constraints, chosen, n_clusters, rng)
    metric = np.ones(X.shape[1])
    for n_iter in range(1, max_iter + 1):
        previous, order = labels, rng.permutation(len(constraints.rows))
        labels, span = assign_mpck(X, centres, metric, previous, constraints, weight, order)
        if n_iter > 1 and np.array_equal(labels, previous):
            return Clustering(labels, centres, n_iter, True, metric)
        centres = update_centres(X, labels, constraints, n_clusters)
        metric = refit_metric(X, labels, centres, constraints, weight, span)
    return Clustering(labels, centres, max_iter, False, metric)


class MPCKMeans(Competitor):
    """PCKMeans that also learns a weight for each column, `metric_`, as it clusters.

    `n_clusters=None` is the number of classes seen, or 8 if under two. `weight` is w.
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
        n, d = X.shape
        in_a_pass = numbers_in_a_pass(n, constraints, n_clusters, d) + 4 * d * len(constraints.rows)
        farthest = 3 * min(BLOCK, n) * n
        return super()._count_numbers(X, constraints, n_clusters) + in_a_pass + farthest

    def _cluster(
        self, X: np.ndarray, constraints: Constraints, n_clusters: int, rng: np.random.Generator
    ) -> Clustering:
        result = mpck_means(X, constraints, n_clusters, self.weight, self.max_iter, rng)
        self.metric_ = result.metric
        return result
