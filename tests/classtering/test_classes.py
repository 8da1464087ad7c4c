"""From components to classes: the paper's rule, and groups that no label reaches."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from classtering import Classtering
from fewlabels.experiments import draw_labels


@pytest.mark.parametrize("search", ["thorough", "authors"])
@pytest.mark.parametrize("spread", [True, False])
@pytest.mark.parametrize("names", ["abc", "cab"])
def test_a_group_that_no_label_reaches(search, spread, names):
    centres = [[0, 0], [15, 0], [0, 15], [30, 3]]
    X, group = make_blobs(400, centers=centres, shuffle=False, random_state=0)
    y = np.full(400, None)
    for index, name in enumerate(names):
        y[100 * index : 100 * index + 3] = name
    model = Classtering(search=search, spread_labels=spread).fit(X, y)
    np.testing.assert_array_equal(model.unreached_[model.labels_], group == 3)
    assert model.confidence_[group < 3].min() > 0.9
    if spread:
        assert model.predict_proba(X[group == 3]).max() < 0.36
        assert set(model.predict(X[group == 3])) == {names[1]}
    else:
        np.testing.assert_array_equal(model.cluster_proba_, model.model_.beta.mean)


def test_a_class_may_own_several_clusters():
    X, group = make_blobs(300, centers=[[0, 0], [10, 0], [20, 0]], random_state=0)
    y = np.where(draw_labels(group, 2) < 0, -1, group % 2)
    assert sorted(Classtering().fit(X, y).cluster_classes_) == [0, 0, 1]


def test_a_given_label_is_kept_even_when_it_is_wrong():
    X, truth = make_blobs(200, centers=[[0, 0], [10, 0]], random_state=0)
    y = draw_labels(truth, 20)
    wrong = np.flatnonzero(y == 0)[0]
    y[wrong] = 1
    model = Classtering().fit(X, y)
    assert model.transduction_[wrong] == 1
    assert np.mean(model.transduction_ == truth) > 0.98
