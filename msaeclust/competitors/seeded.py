"""Seeded k-means (Basu, Banerjee and Mooney, ICML 2002): labels choose the start, nothing more."""

import numpy as np
from sklearn.cluster import KMeans

from fewlabels.labels import Marker
from fewlabels.parameters import RandomState
from msaeclust.competitors.base import Clustering, Competitor
from msaeclust.competitors.centres import initialise, largest_groups
from msaeclust.competitors.constraints import Constraints


def run_kmeans(X: np.ndarray, kmeans: KMeans) -> Clustering:
    """Fit scikit-learn's k-means. It doesn't say why it stopped, so reaching the limit counts."""
    kmeans.fit(X)
    converged = kmeans.n_iter_ < kmeans.max_iter
    labels = kmeans.labels_.astype(np.intp)
    return Clustering(labels, kmeans.cluster_centers_, kmeans.n_iter_, converged)


class SeededKMeans(Competitor):
    """k-means that starts from the mean of each class, or of each group of must-linked rows.

    `n_clusters=None` is the number of classes seen, or 8 if under two. The seed only places the
    clusters that have no class.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        max_iter: int = 300,
        unlabelled: Marker = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_iter = max_iter
        self.unlabelled = unlabelled
        self.random_state = random_state

    def _cluster(
        self, X: np.ndarray, constraints: Constraints, n_clusters: int, rng: np.random.Generator
    ) -> Clustering:
        start = initialise(X, constraints, largest_groups(constraints, n_clusters), n_clusters, rng)
        kmeans = KMeans(
            n_clusters,
            init=start.centres,
            max_iter=self.max_iter,
            tol=0,
            copy_x=False,
            random_state=0,
        )
        return run_kmeans(X, kmeans)
