"""Section IV's last step: scikit-learn's k-means on the stacked embedding."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

KMEANS_STARTS = 10  # scikit-learn's default in 2018


def best_kmeans(embedding: np.ndarray, n_clusters: int, seed: int, n_threads: int = 1) -> KMeans:
    """k-means from the best end of ten starts.

    Each start has one thread, since the rounding of a shared sum depends on how many share it.
    """
    # Elkan's bounds save passes over a wide embedding, and take a number a row and cluster.
    algorithm = "elkan" if 1 < n_clusters <= embedding.shape[1] else "lloyd"

    def start(seed: int) -> KMeans:
        with threadpool_limits(1, "openmp"):  # OpenMP's limit belongs to the thread
            kmeans = KMeans(n_clusters, n_init=1, algorithm=algorithm, random_state=seed)
            return kmeans.fit(embedding)

    seeds = np.random.SeedSequence(seed).generate_state(KMEANS_STARTS).tolist()
    with threadpool_limits(1), ThreadPoolExecutor(n_threads) as threads:
        best = min(threads.map(start, seeds), key=lambda kmeans: kmeans.inertia_)
        return KMeans(n_clusters, init=best.cluster_centers_, n_init=1).fit(embedding)
