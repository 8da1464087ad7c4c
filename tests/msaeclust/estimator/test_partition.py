"""From clusters to classes."""

import numpy as np

from msaeclust.estimator.partition import name_clusters


def test_labels_name_a_cluster_and_the_softmax_settles_the_rest():
    clusters, labels = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 0, 1, -1])
    probabilities = np.tile([0.1, 0.3, 0.6], (6, 1))
    classes, unreached = name_clusters(clusters, 3, labels, probabilities)
    assert classes.tolist() == [0, 1, 2]
    assert unreached.tolist() == [False, False, True]
