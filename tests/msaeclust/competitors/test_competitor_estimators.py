import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster.vq import kmeans2
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

from fewlabels.errors import InputError
from msaeclust.competitors import ITML, ITMLKMeans, MPCKMeans, PCKMeans, SeededKMeans

METHODS = [SeededKMeans, PCKMeans, MPCKMeans, ITMLKMeans]
each_method = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize("method", [*METHODS, ITML])
def test_scikit_learn_conventions(method):
    check_estimator(method(n_init=2) if method is ITMLKMeans else method(), on_skip=None)


@each_method
def test_named_labels_pass_through_a_pipeline(method, blobs):
    X, truth, y = blobs
    pipeline = make_pipeline(MinMaxScaler(), method())
    labels = pipeline.fit_predict(X, np.array(["a", "b", "c", None])[y])
    model = pipeline[-1]
    assert adjusted_rand_score(truth, labels) == 1
    assert (list(model.classes_), model.converged_, model.violations_) == (
        list("abc"),
        True,
        (0, 0),
    )
    np.testing.assert_array_equal(pipeline.predict(X), labels)


@each_method
def test_many_new_rows_keep_their_order(method, blobs):
    X, _, y = blobs
    model, rows = method().fit(X, y), np.random.default_rng(0).integers(len(X), size=10_000)
    np.testing.assert_array_equal(model.predict(X[rows]), model.predict(X)[rows])


@pytest.mark.parametrize("method", [SeededKMeans, PCKMeans, MPCKMeans])
def test_labels_and_their_pairs_give_the_same_clustering(method, blobs):
    X, y = blobs[0] + np.random.default_rng(1).normal(size=(120, 4)), blobs[2]
    pairs = list(combinations(np.flatnonzero(y >= 0), 2))
    must = [(i, j) for i, j in pairs if y[i] == y[j]]
    from_pairs = method(3).fit_predict(X, must_link=must, cannot_link=set(pairs) - set(must))
    np.testing.assert_array_equal(from_pairs, method().fit_predict(X, y))


@pytest.mark.parametrize("model", [SeededKMeans(), PCKMeans(weight=0)])
def test_without_penalties_it_is_lloyd_from_the_class_means(model, blobs):
    X, y = blobs[0] + np.random.default_rng(1).normal(size=(120, 4)), blobs[2]
    centres, labels = kmeans2(X, np.array([X[y == c].mean(axis=0) for c in range(3)]), iter=99)
    np.testing.assert_array_equal(model.fit_predict(X, y), labels)
    np.testing.assert_allclose(model.cluster_centers_, centres)
    assert model.violations_.must_link > 0


@pytest.mark.parametrize("method", [MPCKMeans, ITMLKMeans])
def test_a_learnt_metric_finds_classes_that_noise_hides(method):
    truth = np.arange(400) % 2
    X = np.random.default_rng(0).normal(size=(400, 2)) * [0.05, 1.5] + np.outer(truth, [1, 0])
    y = np.where(np.arange(400) < 100, truth, -1)
    assert adjusted_rand_score(truth, SeededKMeans().fit_predict(X, y)) < 0.1
    model = method().fit(X, y)
    assert adjusted_rand_score(truth, model.labels_) == 1
    np.testing.assert_array_equal(model.predict(X), model.labels_)


@each_method
def test_a_class_with_no_seed_gets_a_cluster(method, blobs):
    X, truth, y = blobs
    assert adjusted_rand_score(truth, method(3).fit_predict(X, np.where(y == 2, -1, y))) == 1


@each_method
@pytest.mark.parametrize("n_clusters", [1, 2, 7])
def test_fewer_or_more_clusters_than_classes(method, n_clusters, blobs):
    assert set(method(n_clusters).fit_predict(blobs[0], blobs[2])) == set(range(n_clusters))


@each_method
@pytest.mark.filterwarnings("error")
def test_constant_columns_and_a_far_origin_change_nothing(method, blobs):
    X, y = blobs[0] + np.random.default_rng(1).normal(size=(120, 4)) / 2, blobs[2]
    padded = np.column_stack([X + 1e7, np.zeros(120), np.full(120, 0.1)])
    np.testing.assert_array_equal(method().fit_predict(padded, y), method().fit_predict(X, y))


@each_method
@pytest.mark.filterwarnings("error")
def test_duplicate_rows_with_equal_and_conflicting_labels(method, blobs):
    X, truth, y = blobs
    labels = method().fit_predict(np.vstack([X, X[[0, 0]]]), [*y, 0, 1])
    assert labels[0] == labels[120] != labels[40]
    # ITML obeys the wrong label too, by stretching the noise inside its class.
    assert adjusted_rand_score(truth, labels[:120]) >= (0.5 if method is ITMLKMeans else 1)


@each_method
@pytest.mark.filterwarnings("error", "ignore:Number of distinct clusters")
@given(
    X=arrays(float, (10, 2), elements=st.sampled_from([0, 0.1, 1])),
    y=arrays(int, 10, elements=st.integers(-1, 2)),
    n_clusters=st.integers(1, 5),
)
def test_degenerate_tables_give_a_finite_repeatable_result(method, X, y, n_clusters):
    before = X.copy(), y.copy()
    first, second = (method(n_clusters, unlabelled=-1).fit(X, y) for _ in range(2))
    assert np.isfinite(first.cluster_centers_).all()
    assert set(first.labels_) <= set(range(n_clusters))
    np.testing.assert_equal((first.labels_, X, y), (second.labels_, *before))


@each_method
def test_without_labels_the_seed_decides_eight_clusters_and_a_cut_is_reported(method):
    X = np.random.default_rng(0).random((200, 2))
    first, second = (method(max_iter=2, random_state=seed).fit(X) for seed in range(2))
    assert (len(first.cluster_centers_), first.n_iter_, first.converged_) == (8, 2, False)
    assert (first.labels_ != second.labels_).any()


@pytest.mark.parametrize(
    ("settings", "links", "message"),
    [
        ({}, {"must_link": [(0, 120)]}, "names row 120"),
        ({}, {"cannot_link": [(-1, 3)]}, "names row -1"),
        ({}, {"must_link": (0, 1)}, "pairs of whole row positions"),
        ({}, {"must_link": [(0, 1.5)]}, "pairs of whole row positions"),
        ({}, {"must_link": [(0, 1), (2,)]}, "pairs of whole row positions"),
        ({}, {"must_link": [(0, 9), (9, 41)]}, "contradict"),
        ({}, {"cannot_link": [(1, 2)]}, "rows 1 and 2 cannot link"),
        ({"n_clusters": 121}, {}, "too few rows"),
        ({"n_clusters": 0}, {}, "n_clusters"),
        ({"max_iter": 0}, {}, "max_iter"),
        ({"weight": np.nan}, {}, "weight"),
    ],
)
def test_bad_input_names_its_cause(blobs, settings, links, message):
    with pytest.raises(InputError, match=message):
        PCKMeans(**settings).fit(blobs[0], blobs[2], **links)


def test_the_import_loads_no_network_library():
    code = "import sys, msaeclust.competitors; assert not {'keras', 'tensorflow'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("method", [*METHODS, ITML])
def test_an_interrupted_refit_leaves_the_earlier_fit_whole(method, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    X, y = np.random.default_rng(0).random((20, 3)), np.arange(20) % 3 - 1
    model = method(unlabelled=-1).fit(X, y)
    before = dict(vars(model))
    monkeypatch.setattr("msaeclust.competitors.constraints.Constraints.violations", interrupt)
    monkeypatch.setattr("msaeclust.competitors.itml.learn_metric", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X[:, :2], y[::-1])
    assert vars(model).keys() == before.keys()
    assert all(vars(model)[name] is value for name, value in before.items())
