"""The committee as a whole, around a toy method."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.utils.estimator_checks import check_estimator

from fewlabels import Committee
from fewlabels.committee import voices
from fewlabels.committee.flags import FAR, NEW_CLASS
from fewlabels.errors import InputError
from fewlabels.experiments import draw_labels

IRIS, SPECIES = load_iris(return_X_y=True)
FEW = draw_labels(SPECIES, 5, 0)
OUR_LABELS = {
    "check_classifiers_classes": "-1 means no label",
    "check_supervised_y_no_nan": "NaN means no label",
    "check_classifiers_regression_target": "any number may name a class",
    "check_supervised_y_2d": "a column of labels is taken without a warning",
}


@pytest.fixture
def model(nearest_mean):
    return Committee(nearest_mean.NearestMean())


def accuracy(model, truth, rows):
    return np.mean(model.transduction_[rows] == truth[rows])


def test_scikit_learns_contract(model, monkeypatch):
    monkeypatch.setattr(voices, "MOST_TREES", voices.LEAST_TREES)
    check_estimator(model, expected_failed_checks=OUR_LABELS, on_skip=None)


@pytest.mark.parametrize("per_class", [1, 2, 10, 50])
def test_from_one_label_a_class_to_all(model, per_class):
    y = draw_labels(SPECIES, per_class, 1)
    model.fit(IRIS, y)
    assert np.mean(model.predict(IRIS) == SPECIES) > (0.9 if per_class > 2 else 0.75)
    assert model.transduction_[y >= 0].tolist() == y[y >= 0].tolist()
    np.testing.assert_allclose(
        model.predict_proba(IRIS).max(axis=1)[y < 0], model.confidence_[y < 0]
    )
    assert model.expected_accuracy_.n_tested == (3 * per_class if per_class > 1 else 0)


def test_a_thousand_classes(model):
    X, truth = make_blobs(2000, n_features=8, centers=1000, cluster_std=0.2, random_state=0)
    y = draw_labels(truth, 1, 0)
    assert accuracy(model.fit(X, y), truth, y < 0) > 0.95
    with pytest.raises(InputError, match="1,001 classes"):
        model.fit(X, np.arange(2000) % 1001)


def test_the_voice_that_suits_the_table_wins(model):
    rng = np.random.default_rng(0)
    noisy = rng.normal(size=(600, 20))
    threshold = (noisy[:, 3] > 0).astype(int)
    for (X, truth), voice in [
        (make_moons(600, noise=0.06, random_state=0), "label spreading"),
        ((noisy, threshold), "random forest"),
    ]:
        y = draw_labels(truth, 15, 0)
        assert accuracy(model.fit(X, y), truth, y < 0) > 0.92
        assert accuracy(model.method_, truth, y < 0) < 0.85
        assert model.weights_[voice] > 2 * model.weights_["NearestMean"]


def test_labels_that_mean_nothing_give_no_confidence(model):
    rng = np.random.default_rng(0)
    model.fit(rng.normal(size=(500, 6)), np.r_[np.arange(100) % 2, [-1] * 400])
    assert model.confidence_[100:].max() < 0.9
    assert model.expected_accuracy_.low < 0.5 < model.expected_accuracy_.high


@pytest.mark.parametrize("holder", [sparse.csr_array, pd.DataFrame, np.asfortranarray])
def test_one_seed_gives_one_result_from_any_container(model, holder):
    expected = model.fit(IRIS, FEW).confidence_
    np.testing.assert_array_equal(model.fit(holder(IRIS), FEW).confidence_, expected)


def test_a_wild_row_is_flagged_and_spoils_no_other(model):
    row = np.flatnonzero(FEW < 0)[0]
    others, wild = (FEW < 0) & (np.arange(150) != row), IRIS.copy()
    clean, wild[row] = accuracy(model.fit(IRIS, FEW), SPECIES, others), -999
    assert accuracy(model.fit(wild, FEW), SPECIES, others) > clean - 0.02
    assert np.flatnonzero(model.flags_ == FAR).tolist() == [row]
    assert model.confidence_[row] < 0.4
    assert model.label_next_[row] == 0


def test_a_rare_class_far_away_is_not_wild(model):
    X, truth = make_blobs([200, 200, 5], centers=[[0, 0], [5, 0], [300, 0]], random_state=0)
    model.fit(X, draw_labels(truth, 3, 0))
    assert not (model.flags_ == FAR).any()
    assert model.confidence_[truth == 2].min() > 0.6


def test_long_tails_in_many_columns_are_not_wild(model):
    X = np.random.default_rng(0).lognormal(0, 2, (120, 600))
    model.fit(X[:80], np.r_[np.arange(20) % 2, [-1] * 60])
    assert not (model.flags_ == FAR).any()
    assert (model.predict_flag(X[80:]) == FAR).mean() < 0.1


@pytest.mark.parametrize("n_known", [1, 3])
def test_a_class_without_labels_is_flagged_and_asked_for(model, n_known):
    X, truth = make_blobs(400, centers=8 * np.eye(4), random_state=0)
    y = draw_labels(truth, 10, 0)
    assert not any(model.fit(X, y).flags_)
    model.fit(X, np.where(y < n_known, y, -1))
    new = truth >= n_known
    assert np.mean((model.flags_ == NEW_CLASS) == new) > 0.95
    assert model.confidence_[new].max() < 0.5
    assert new[model.label_next_ == 1].all()
    assert model.predict_flag(8 * np.eye(4)[[0, 3]]).tolist() == ["", NEW_CLASS]


def test_the_queue_starts_with_doubtful_rows(model):
    model.fit(IRIS, FEW)
    first = (model.label_next_ > 0) & (model.label_next_ <= 5)
    assert model.confidence_[first].max() < np.quantile(model.confidence_, 0.25)


def test_without_labels_the_queue_visits_each_cluster(model):
    model.fit(IRIS)
    assert set(model.labels_[np.isin(model.label_next_, [1, 2])]) == {0, 1}
    assert model.expected_accuracy_ is None


@pytest.mark.parametrize(
    "bad", [{"method": "Classtering"}, {"classes": "all"}, {"method__seconds": -1}]
)
def test_bad_parameters(model, bad):
    with pytest.raises(InputError, match="must"):
        model.set_params(**bad).fit(IRIS, FEW)
