"""The estimator on awkward tables, and its contract."""

import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from classtering import Classtering
from classtering.experiments.synthetic import gauss
from fewlabels.errors import InputError
from fewlabels.experiments import draw_labels


def blobs(n, d, groups=3):
    return make_blobs(n, n_features=d, centers=groups, random_state=3)


X4, GROUP4 = blobs(240, 4)
AWKWARD = {
    "constant column": (np.column_stack([X4, np.full(240, 0.1)]), GROUP4),
    "duplicated columns": (np.column_stack([X4, X4, 3 - 2 * X4]), GROUP4),
    "one column": make_blobs(200, centers=[[0], [9]], random_state=0),
    "400 columns": blobs(300, 400),
    "more columns than rows": blobs(40, 100, 2),
    "two repeated points": (np.repeat([[0.0, 0], [1, 2]], 500, axis=0), np.repeat([0, 1], 500)),
    "tiny units": (X4 * 1e-3, GROUP4),
    "large units": (X4 * 1e3, GROUP4),
    "extreme units": (X4 * [1e-200, 1, 1e200, 1], GROUP4),
    "shifted": (X4 + 1000, GROUP4),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labels", [0, 1])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_give_the_planted_groups(name, labels):
    X, group = AWKWARD[name]
    model = Classtering().fit(X, draw_labels(group, labels))
    assert np.isfinite(model.lower_bound_)
    assert adjusted_rand_score(group, model.labels_) == 1
    if labels:
        np.testing.assert_array_equal(model.transduction_, group)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("search", ["thorough", "authors"])
@pytest.mark.parametrize("y", [None, [0, 1, -1, -1, -1]])
def test_rows_that_are_all_equal(search, y):
    model = Classtering(search=search).fit(np.ones((5, 3)), y)
    assert np.isfinite(model.lower_bound_)
    np.testing.assert_allclose(model.means_, 1, atol=1e-6)


def test_many_new_rows_keep_their_order():
    model = Classtering().fit(X4, draw_labels(GROUP4, 2))
    rows = np.random.default_rng(0).integers(len(X4), size=40_000)
    for method in (model.predict, model.predict_proba, model.score_samples):
        np.testing.assert_allclose(method(X4[rows]), method(X4)[rows])


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_units_change_nothing_but_the_density(load):
    X, truth = load(return_X_y=True)
    y = draw_labels(truth, 5)
    standard = Classtering().fit(scale(X), y)
    for table in (X, X * 10.0 ** np.arange(-3, X.shape[1] - 3)):
        model, jacobian = Classtering().fit(table, y), np.log(table.std(axis=0)).sum()
        np.testing.assert_array_equal(model.transduction_, standard.transduction_)
        assert model.lower_bound_ == pytest.approx(standard.lower_bound_ - len(X) * jacobian)


def test_densities_are_in_the_units_of_the_input():
    mean, covariance = [1000, -2], [[900, 0.2], [0.2, 1e-4]]
    truth = multivariate_normal(mean, covariance)
    X = truth.rvs(3000, random_state=0)
    model = Classtering(n_components=1).fit(X)
    np.testing.assert_allclose(model.covariances_[0], covariance, rtol=0.1)
    np.testing.assert_allclose(model.means_[0], mean, rtol=0.01)
    assert model.score_samples(X).mean() == pytest.approx(truth.logpdf(X).mean(), abs=0.02)


def test_dropped_columns_still_have_their_means():
    X = np.column_stack([X4[:, :2], np.full(240, 7), 3 - 2 * X4[:, 1]])
    means = Classtering().fit(X).means_
    np.testing.assert_allclose(
        means[:, 2:], np.column_stack([0 * means[:, 1] + 7, 3 - 2 * means[:, 1]])
    )


def test_isotropic_noise_and_the_floor():
    X = scale(X4)
    assert np.ptp(Classtering(noise="isotropic").fit(X).noise_variance_) < 1e-12
    assert Classtering(noise_floor=0.2).fit(X).noise_variance_.min() == pytest.approx(0.2)


@pytest.fixture(scope="module")
def fitted():
    X, truth = gauss(300)
    y = np.array(["left", "right", None])[draw_labels(1 - truth, 4)]
    return X, y, Classtering().fit(X, y)


@pytest.mark.filterwarnings("error")
def test_a_prediction_does_not_depend_on_the_batch(fitted):
    X, _, model = fitted
    batch = np.vstack([np.tile(X, (50, 1)), [[1e200, -1e200]]])
    np.testing.assert_allclose(model.predict_proba(batch)[-2], model.predict_proba(X[-1:])[0])
    assert model.score_samples(batch)[0] == pytest.approx(model.score_samples(X[:1])[0])
    np.testing.assert_allclose(model.predict_proba(batch).sum(axis=1), 1)


@pytest.mark.parametrize(
    "kind", [int, np.int32, np.random.RandomState, np.random.default_rng, None]
)
def test_one_seed_gives_one_result_and_global_state_is_untouched(fitted, kind):
    X, y, _ = fitted
    before = np.random.get_state()[1:3]  # noqa: NPY002
    first, second = (Classtering(random_state=kind and kind(5)).fit(X, y) for _ in range(2))
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002
    if kind:
        np.testing.assert_array_equal(first.history_, second.history_)


@pytest.mark.parametrize("how", ["interrupted", "abandoned"])
def test_a_refit_that_does_not_end_leaves_the_old_fit_whole(fitted, monkeypatch, how):
    X, _, original = fitted
    model, y = copy.copy(original), draw_labels(GROUP4, 2)

    def interrupt(*_):
        raise KeyboardInterrupt

    if how == "interrupted":
        monkeypatch.setattr("classtering.estimator.classes_with_spreading", interrupt)
        with pytest.raises(KeyboardInterrupt):
            model.fit(X4, y)
    else:
        stages = model.fit_stages(X4, y)
        assert next(stages)[1].n_features_in_ == 4
        stages.close()
    assert all(value is vars(original)[name] for name, value in vars(model).items())
    np.testing.assert_array_equal(model.predict(X), original.predict(X))


def test_scikit_learn_takes_it_for_a_classifier():
    X, truth = load_iris(return_X_y=True)  # sorted by class, so the folds must be stratified
    assert cross_val_score(Classtering(), X, truth, cv=3).min() > 0.9
    assert cross_val_score(Classtering(), X[50:], truth[50:], cv=3, scoring="roc_auc").min() > 0.9


def test_sparse_rows_give_the_result_of_dense_ones(fitted):
    X, y, dense = fitted
    model = Classtering().fit(sparse.csr_array(X), y)
    np.testing.assert_array_equal(model.predict_proba(sparse.csc_matrix(X)), dense.predict_proba(X))


def test_a_saved_model_is_the_same_model(fitted, tmp_path):
    X, _, model = fitted
    model.save(tmp_path / "model")
    loaded = Classtering.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    np.testing.assert_array_equal(loaded.score_samples(X), model.score_samples(X))
    np.testing.assert_array_equal(loaded.history_, model.history_)
    assert loaded.lower_bound_ == model.lower_bound_


def test_without_labels_there_are_clusters_and_no_classes():
    model = Classtering().fit(X4)
    assert model.unreached_.all()
    assert set(model.predict(X4)) == {-1}
    assert model.predict_proba(X4).shape == (240, 0)
    np.testing.assert_array_equal(model.predict_cluster(X4), model.labels_)


def test_a_missing_value_is_refused():
    with pytest.raises(InputError, match="NaN"):
        Classtering().fit(pd.DataFrame({"a": [1, 2, np.nan], "b": [1, 2, 3]}))


@pytest.mark.parametrize(
    "bad",
    [
        {"n_factors": 0},
        {"n_components": 2.5},
        {"n_components": 241},
        {"search": "fast"},
        {"noise": "full"},
        {"noise_floor": 0},
        {"spread_labels": "no"},
        {"engine": "slow"},
        {"n_jobs": 0},
        {"random_state": -1},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Classtering(**bad).fit(X4)


def test_importing_the_package_loads_nothing_slow():
    code = "import sys, classtering; print({'numpy', 'sklearn', 'tensorflow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


OUR_LABELS = {
    "check_classifiers_classes": "-1 means no label",
    "check_supervised_y_no_nan": "NaN means no label",
    "check_classifiers_regression_target": "any number may name a class",
    "check_supervised_y_2d": "a column of labels is taken without a warning",
}


@parametrize_with_checks([Classtering()], expected_failed_checks=lambda _: OUR_LABELS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)
