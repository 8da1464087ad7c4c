"""The last step, for any clusterer: its clusters, how new rows join them, and their classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from fewlabels.labels import UNLABELLED
from msaeclust.layers import Network
from msaeclust.multiresolution import bottleneck_edges


class Prototypes(NamedTuple):
    """Points of the embedding, each with a cluster. A new row joins that of the nearest."""

    points: np.ndarray
    clusters: np.ndarray

    def nearest(self, embedding: np.ndarray) -> np.ndarray:
        return self.clusters[pairwise_distances_argmin(embedding, self.points)]


def fit_clusterer(
    clusterer: BaseEstimator, embedding: np.ndarray, labels: np.ndarray, seed: int
) -> BaseEstimator:
    """Section VI's future work: a copy of any estimator, fitted with the labels (-1 for none)."""
    fitted = clone(clusterer)
    unseeded = [
        name
        for name, value in fitted.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    fitted.set_params(**dict.fromkeys(unseeded, seed))
    fitted.fit(embedding, labels)
    return fitted


def clusters_of(fitted: BaseEstimator, embedding: np.ndarray) -> tuple[np.ndarray, Prototypes]:
    """Each training row's cluster, and the prototypes that place new rows.

    These are the centres where the clusterer predicts by the nearest one, and otherwise the
    training rows. Rows that it calls noise (-1) form one more cluster.
    """
    last = fitted[-1] if hasattr(fitted, "steps") else fitted
    given = getattr(last, "labels_", getattr(last, "transduction_", None))
    clusters = np.asarray(fitted.predict(embedding) if given is None else given).astype(np.int64)
    clusters[clusters < 0] = clusters.max() + 1
    centres = getattr(fitted, "cluster_centers_", None)
    if centres is not None and hasattr(fitted, "predict"):
        by_centre = Prototypes(np.asarray(centres, dtype=np.float32), np.arange(len(centres)))
        if isinstance(fitted, KMeans) or (
            centres.shape[1] == embedding.shape[1]
            and np.array_equal(by_centre.nearest(embedding), fitted.predict(embedding))
        ):
            return clusters, by_centre
    return clusters, Prototypes(embedding, clusters)


def mean_softmax(networks: Sequence[Network], embedding: np.ndarray) -> np.ndarray:
    """The class probabilities of the members' classifiers, averaged."""
    edges = bottleneck_edges([network.weights for network in networks])
    total = sum(
        softmax(network.run("classifier", part), axis=1)
        for network, part in zip(networks, np.split(embedding, edges[1:-1], axis=1), strict=True)
    )
    return np.asarray(total) / len(networks)


def name_clusters(
    clusters: np.ndarray, n_clusters: int, labels: np.ndarray, probabilities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's class code, and whether it holds no labelled row.

    Its labelled rows vote. The members' softmax breaks ties, and decides where none votes.
    """
    labelled = labels != UNLABELLED
    if not labelled.any():
        return np.full(n_clusters, UNLABELLED), np.ones(n_clusters, dtype=bool)
    votes, mass = np.zeros((2, n_clusters, probabilities.shape[1]))
    np.add.at(votes, (clusters[labelled], labels[labelled]), 1)
    np.add.at(mass, clusters, probabilities)
    leading = votes == votes.max(axis=1, keepdims=True)
    return np.where(leading, mass, -1).argmax(axis=1), votes.sum(axis=1) == 0
