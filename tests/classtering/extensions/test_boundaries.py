"""A component that holds labels of several classes is divided among them."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from classtering import Classtering
from fewlabels.experiments import draw_labels


def ridge(n_classes):
    """One long Gaussian, cut across into classes of equal size."""
    X = np.random.default_rng(0).normal(size=(600, 3)) * [3, 1, 1] @ np.triu(np.ones((3, 3)))
    truth = X[:, 0].argsort().argsort() * n_classes // 600
    return X, truth, draw_labels(truth, 10)


@pytest.mark.parametrize("engine", ["fast", "literal"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_lone_component_is_a_logistic_regression(n_classes, engine):
    X, truth, y = ridge(n_classes)
    model = Classtering(n_components=1, engine=engine).fit(X, y)
    Y = model.scaling_.apply(X)
    expected = LogisticRegression().fit(Y[y >= 0], y[y >= 0]).predict_proba(Y)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=0.01)
    assert model.score(X, truth) > 0.75


def test_the_papers_rule_gives_a_component_one_class():
    X, _, y = ridge(2)
    assert len(set(Classtering(n_components=1, spread_labels=False).fit(X, y).predict(X))) == 1


@pytest.mark.filterwarnings("error")
def test_boundaries_keep_probabilities_whole_and_are_saved(tmp_path):
    X, _, y = ridge(12)
    model = Classtering(n_components=2).fit(np.vstack([X, X + 50]), np.concatenate([y, y // 6]))
    assert np.bincount(model.boundaries_.component).tolist() in ([8, 2], [2, 8])
    new = np.vstack([np.tile(X, (40, 1)), X + 50, [[1e200, -1e200, 0]]])
    probabilities = model.predict_proba(new)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(probabilities[23_400:24_000], probabilities[:600])
    model.save(tmp_path / "model")
    loaded = Classtering.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(new), probabilities)
