"""The best of ten starts, whatever the number of threads."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning

from msaeclust.kmeans import KMEANS_STARTS, best_kmeans


def test_the_best_start_wins_in_float32_far_from_the_origin():
    X = make_blobs(600, 40, centers=12, cluster_std=9, random_state=0)[0] + 1e4
    seeds = np.random.SeedSequence(3).generate_state(KMEANS_STARTS).tolist()
    inertias = [KMeans(12, n_init=1, random_state=seed).fit(X).inertia_ for seed in seeds]
    assert max(inertias) > 1.01 * min(inertias)
    assert best_kmeans(X.astype(np.float32), 12, 3).inertia_ == pytest.approx(min(inertias), 1e-4)


def test_the_number_of_threads_changes_no_bit():
    X = np.random.default_rng(0).random((3000, 30), dtype=np.float32)
    one, three = (best_kmeans(X, 7, 0, threads).cluster_centers_ for threads in (1, 3))
    np.testing.assert_array_equal(one, three)


@pytest.mark.parametrize("n_distinct", [1, 3])
def test_fewer_distinct_rows_than_clusters(n_distinct):
    X = np.repeat(np.eye(3, dtype=np.float32)[:n_distinct], 4, axis=0)
    with pytest.warns(ConvergenceWarning, match="distinct clusters"):
        kmeans = best_kmeans(X, 4, 0)
    np.testing.assert_allclose(kmeans.cluster_centers_[kmeans.labels_], X, atol=1e-6)
