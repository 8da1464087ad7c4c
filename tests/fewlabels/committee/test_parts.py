"""The committee's parts, against scikit-learn and textbook formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from fewlabels.committee import voices
from fewlabels.committee.graph import ALPHA, Graph
from fewlabels.committee.preparation import Fences, column_weights
from fewlabels.committee.space import Space
from fewlabels.committee.trees import Forest
from fewlabels.committee.weighing import Pool, expect_accuracy

X, CODES = load_wine(return_X_y=True)


def unlabelled_fences(X):
    return Fences.of(X, np.full(len(X), -1))


def view_of(X):
    return Space.of(X, unlabelled_fences(X), 0).view(X)


def test_stored_trees_vote_as_scikit_learns_do():
    grown = []

    def new_tree(seed):
        grown.append(DecisionTreeClassifier(max_features=3, random_state=seed))
        return grown[-1]

    forest, unseen = Forest.grow(new_tree, 8, X[::2], CODES[::2], np.random.default_rng(0))
    new = X[1::2] + 1e-3
    assert forest.votes(new).T.tolist() == [tree.predict(new).tolist() for tree in grown]
    assert (unseen.sum(axis=1) == 2).all()
    assert (forest.votes(X[::2]) == CODES[::2, None])[~unseen].all()


def test_logistic_regression_is_scikit_learns():
    view = view_of(X)
    lesson = voices.Lesson(view, CODES, CODES, CODES, 3, 3, None, 1)
    ours = voices._logistic_regression(lesson, np.arange(len(X)))
    theirs = LogisticRegression(alpha=voices.RIDGE, class_weight="balanced", tol=1e-8)
    expected = theirs.fit(view.columns, CODES).predict_proba(view.columns)
    np.testing.assert_allclose(voices._linear(view.columns, ours), expected, atol=5e-3)


def test_spreading_solves_its_linear_system():
    links = view_of(X).links
    W, sources = (links.T @ links).toarray(), links[:3].toarray().T
    expected = np.linalg.solve(np.diag(W.sum(axis=1)) - ALPHA * W, sources)
    np.testing.assert_allclose(Graph.of(links).spread(sources), expected, atol=1e-6)


def test_the_voices_see_no_units():
    np.testing.assert_array_equal(
        view_of(X * 2.0 ** np.arange(-600, 700, 100)).columns, view_of(X).columns
    )


def test_the_voice_that_is_right_gets_the_weight():
    rng, truth = np.random.default_rng(0), np.arange(300) % 3
    opinions = list(rng.dirichlet(np.ones(3), (6, 300)))
    opinions[3] = 0.1 + 0.7 * np.eye(3)[truth]
    weights = Pool.weigh(opinions, truth, np.bincount(truth)).weights
    assert weights[3] > 10 * np.delete(weights, 3).max()


def test_the_range_of_the_accuracy_is_clopper_and_pearsons():
    truth = np.arange(40) % 2
    held_out = 0.25 + 0.5 * np.eye(2)[np.where(np.arange(40) < 30, truth, 1 - truth)]
    found = expect_accuracy(held_out, truth, np.empty((0, 2)))
    assert found == pytest.approx((0.75, *binomtest(30, 40).proportion_ci(), 40))


def test_labels_on_hard_rows_do_not_understate_the_accuracy():
    truth = np.arange(50) % 2
    held_out = 0.4 + 0.2 * np.eye(2)[np.where(np.arange(50) < 30, truth, 1 - truth)]
    others = 0.1 + 0.8 * np.eye(2)[np.arange(500) % 2]
    assert expect_accuracy(held_out, truth, others).mean == pytest.approx(0.9)


@given(st.floats(100, 1e308), st.sampled_from([-1, 1]), st.integers(1, 8), st.integers(0, 99))
def test_wild_values_stay_outside_the_fences(size, sign, count, seed):
    tame = np.random.default_rng(seed).normal(size=100)
    fences = unlabelled_fences(np.r_[tame, [sign * size] * count][:, None])
    assert (fences.low[0], fences.high[0]) == (tame.min(), tame.max())


@pytest.mark.parametrize(
    "column",
    [[0] * 99 + [1], [1, 2, 3] * 30 + [9], [*range(90), *range(1000, 1008)], [7] * 3],
    ids=["rare category", "rating", "a group of its own", "constant"],
)
def test_ordinary_columns_are_left_whole(column):
    fences = unlabelled_fences(np.array(column, dtype=float)[:, None])
    assert (fences.low[0], fences.high[0]) == (min(column), max(column))


def test_a_category_weighs_less_only_beside_measurements():
    mixed = np.c_[np.linspace(0, 50, 1000), np.eye(2)[np.arange(1000) % 2]]
    half_deviation = 12**-0.5 / 2
    weights = column_weights(mixed, unlabelled_fences(mixed))
    np.testing.assert_allclose(weights, [1, half_deviation, half_deviation], rtol=0.01)
    assert column_weights(mixed[:, 1:], unlabelled_fences(mixed[:, 1:])).tolist() == [1, 1]
