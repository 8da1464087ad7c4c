"""One wild value sets no scale, and a category does not outweigh the measurements."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

from classtering import Classtering
from classtering.scaling import Scaling, wild_values
from fewlabels.experiments import draw_labels

IRIS, SPECIES = load_iris(return_X_y=True)
LABELS = draw_labels(SPECIES, 5)
RNG = np.random.default_rng(0)


@given(st.integers(0, 99), st.floats(30, 1e300), st.sampled_from([-1, 1]))
def test_a_wild_value_leaves_the_scale_of_the_other_rows(seed, size, sign):
    X = np.random.default_rng(seed).uniform(size=(40, 2))
    scaled = Scaling.of(wild := np.vstack([X, [sign * size, X[:, 1].mean()]])).apply(wild)
    np.testing.assert_allclose(scaled[:-1, 0], (X[:, 0] - X[:, 0].mean()) / X[:, 0].std())
    assert 10 < abs(scaled[-1, 0]) <= 1000


@pytest.mark.parametrize(
    "column",
    [RNG.normal(size=500), RNG.exponential(size=500), np.arange(500) < 2, np.arange(500) % 3],
    ids=["normal", "skewed", "rare flag", "codes"],
)
def test_ordinary_columns_have_no_wild_value(column):
    assert not wild_values(column.astype(float)).any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("columns", "value"), [(slice(None), -999), (2, 1e30)])
def test_a_wild_row_spoils_no_other(columns, value):
    X, row = IRIS.copy(), np.flatnonzero(LABELS < 0)[70]
    X[row, columns] = value
    model = Classtering().fit(X, LABELS)
    assert np.delete(model.transduction_ == SPECIES, row).mean() > 0.96
    np.testing.assert_array_equal(model.predict_cluster(X), model.labels_)


@pytest.mark.parametrize(
    "coding", [np.eye(2), np.eye(3), np.eye(8), np.arange(3)], ids=lambda c: str(c.shape)
)
def test_a_random_category_spoils_nothing(coding):
    category = coding[np.random.default_rng(0).integers(len(coding), size=150)]
    model = Classtering().fit(np.column_stack([IRIS, category]), LABELS)
    assert np.mean(model.transduction_ == SPECIES) > 0.95


def test_a_category_that_holds_the_class_still_counts():
    X = np.column_stack([np.random.default_rng(0).normal(size=(150, 2)), np.eye(3)[SPECIES]])
    assert np.mean(Classtering().fit(X, LABELS).transduction_ == SPECIES) > 0.95
