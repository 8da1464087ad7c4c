"""The base class's promises, and the shared check of X and y."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError

from fewlabels.errors import FewerClustersWarning, InputError

X, Y = pd.DataFrame({"x": [0.0, 1, 9, 10], "z": 0.0}), pd.Series(["a", None, None, "b"])


@pytest.fixture
def model(nearest_mean):
    return nearest_mean.NearestMean()


def interrupt(*args, **kwargs):
    raise KeyboardInterrupt


def test_an_interrupted_refit_leaves_the_earlier_fit_whole(model, nearest_mean, monkeypatch):
    before = dict(vars(model.fit(X, Y)))
    monkeypatch.setattr(nearest_mean, "softmax", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit([[0], [1], [2]], [1, 2, 3])
    assert vars(model).keys() == before.keys()
    assert all(vars(model)[name] is value for name, value in before.items())


def test_a_failed_first_fit_leaves_no_fit(model):
    with pytest.raises(InputError, match="one label a row"):
        model.fit(X, ["a"])
    with pytest.raises(NotFittedError):
        model.assign(X)


def test_a_refit_keeps_nothing_of_the_earlier_one(model):
    model.fit(X, Y).recipe_ = "earlier"
    assert not {"recipe_", "feature_names_in_"} & vars(model.fit(X.to_numpy(), Y)).keys()


def test_too_few_clusters_are_a_warning(model):
    with pytest.warns(FewerClustersWarning, match="3 clusters, fewer than the 4"):
        model.set_params(n_components=4).fit(X, Y)


def test_labels_with_another_index_are_refused(model):
    assert model.fit(X[::-1], Y[::-1]).transduction_.tolist() == ["b", "b", "a", "a"]
    for method in (model.fit, model.score):
        with pytest.raises(InputError, match="different indexes"):
            method(X, Y[::-1])


@pytest.mark.parametrize("holder", [sparse.csr_array, sparse.coo_matrix, sparse.dok_array])
def test_sparse_rows_give_the_dense_result(model, holder):
    rows = holder(X.to_numpy())
    assert model.fit(rows, Y).predict_class(rows).tolist() == ["a", "a", "b", "b"]


def test_sparse_rows_too_large_to_fill_in_are_refused(model):
    with pytest.raises(InputError, match="cells in the sparse X"):
        model.fit(sparse.csr_array((1_000_000, 10_000)))


@pytest.mark.parametrize("rows", [[[np.nan]], [["word"]], [1, 2], np.empty((0, 2))])
def test_bad_rows_are_the_users_mistake(model, rows):
    with pytest.raises(InputError):
        model.fit(rows)
