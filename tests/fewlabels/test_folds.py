"""Folds of the labelled rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score

from classtering import Classtering
from fewlabels import Committee, LabelledKFold
from fewlabels.errors import InputError
from fewlabels.experiments import draw_labels


@given(st.lists(st.sampled_from(["a", "b", "c", None])), st.integers(2, 4))
def test_each_label_is_hidden_once_and_no_class_ever(more, n_splits):
    y = np.array([*"aaaa", "lone", None, *more], dtype=object)
    splits = list(LabelledKFold(n_splits).split(np.zeros((len(y), 1)), y))
    hidden = np.concatenate([test for _, test in splits])
    assert sorted(hidden) == [i for i, name in enumerate(y) if name and (y == name).sum() > 1]
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(len(y)))
        assert set(y[train]) == set(y)
    assert np.ptp([(y[test] == "a").sum() for _, test in splits]) <= 1


@pytest.mark.parametrize(("y", "cause"), [(None, "needs y"), ([0, 0, 1, -1], "y has 2")])
def test_too_few_labels_are_refused(y, cause):
    with pytest.raises(InputError, match=cause):
        list(LabelledKFold(3).split(np.zeros((4, 1)), y))


def test_scikit_learns_scorers_and_searches():
    X, truth = load_iris(return_X_y=True)
    y, model = draw_labels(truth, 6, 0), Committee(Classtering(n_components=3))
    assert cross_val_score(model, X, y, cv=LabelledKFold(2), scoring="roc_auc_ovr").min() > 0.9
    grid = {"method__n_components": [1, 3]}
    search = GridSearchCV(model.set_params(classes="method"), grid, cv=LabelledKFold(2))
    assert search.fit(X, y).best_params_ == {"method__n_components": 3}
