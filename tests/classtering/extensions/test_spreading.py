"""Labels travel between components that overlap."""

import numpy as np
import pytest

from classtering import Classtering
from classtering.experiments.synthetic import chain, ring
from classtering.extensions.spreading import spread_classes
from fewlabels.experiments import draw_labels


def test_spreading_is_the_harmonic_solution():
    path = np.diag([1.0, 1, 1, 0], 1)  # 0 - 1 - 2 - 3, and 4 alone.
    classes = np.array([[1, 0], [0.5, 0.5], [0.5, 0.5], [0, 1], [0.5, 0.5]])
    holds_label = np.array([True, False, False, True, False])
    spread, reached = spread_classes(classes, holds_label, path + path.T)
    np.testing.assert_allclose(spread[:, 0], [1, 2 / 3, 1 / 3, 0, 0.5])
    assert reached.tolist() == [True, True, True, True, False]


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
