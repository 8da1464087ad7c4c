"""Labels travel between components that overlap."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from classtering import Classtering
from classtering.experiments.synthetic import chain, ring
from classtering.extensions.spreading import classes_from_labels, spread_classes
from fewlabels.experiments import draw_labels


def test_spreading_is_the_harmonic_solution():
    path = np.diag([1.0, 1, 1, 0], 1)  # 0 - 1 - 2 - 3, and 4 alone.
    classes = np.array([[1, 0], [0.5, 0.5], [0.5, 0.5], [0, 1], [0.5, 0.5]])
    holds_label = np.array([True, False, False, True, False])
    spread, reached = spread_classes(classes, holds_label, path + path.T)
    np.testing.assert_allclose(spread[:, 0], [1, 2 / 3, 1 / 3, 0, 0.5])
    assert reached.tolist() == [True, True, True, True, False]


def test_confidence_grows_with_a_clusters_labels():
    X, truth = make_blobs(600, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    y = np.full(600, -1)
    for group, count in enumerate([1, 4, 40]):
        y[np.flatnonzero(truth == group)[:count]] = group
    confidence = Classtering().fit(X, y).predict_proba([[0, 0], [20, 0], [0, 20]]).diagonal()
    assert 0.6 < confidence[0] < 0.9 < confidence[1] < 0.98 < confidence[2]


def test_one_label_says_more_where_other_clusters_are_pure():
    alone = classes_from_labels(np.array([[1.0, 0]]))
    np.testing.assert_allclose(alone, [[0.75, 0.25]])  # One label says nothing of the prior.
    pure = classes_from_labels(np.array([[1.0, 0], [9, 0], [0, 9], [9, 0]]))
    mixed = classes_from_labels(np.array([[1.0, 0], [5, 4], [4, 5], [5, 4]]))
    assert mixed[0, 0] < 0.7 < 0.8 < pure[0, 0]


@pytest.mark.parametrize("generate", [chain, ring])
def test_two_labels_a_class_travel_along_a_manifold(generate):
    X, truth = generate(800)
    y = draw_labels(truth, 2)
    spread, plain = Classtering().fit(X, y), Classtering(spread_labels=False).fit(X, y)
    assert spread.score(X, truth) > 0.99
    assert not spread.unreached_.any()
    assert plain.unreached_.sum() >= plain.n_components_ - 6
    assert spread.lower_bound_ == plain.lower_bound_
    np.testing.assert_array_equal(plain.cluster_proba_, plain.model_.beta.mean)
