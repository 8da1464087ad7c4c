from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import pdist
from sklearn.frozen import FrozenEstimator

from msaeclust.competitors import ITML, ITMLKMeans
from msaeclust.competitors.bregman import Projections, learn_metric, project_pairs
from msaeclust.competitors.itml import sample_pairs

SEEDS = st.integers(0, 10**6)
GAMMAS = st.sampled_from([0.1, 1.0, 10.0])


def random_pairs(rng, n_pairs):
    signs = rng.choice([-1.0, 1.0], n_pairs)
    return rng.normal(size=(n_pairs, 3)), signs, np.where(signs > 0, 1.0, 5.0)


@given(SEEDS, GAMMAS)
def test_the_metric_is_the_optimum_that_a_general_solver_finds(seed, gamma):
    rng = np.random.default_rng(seed)
    differences, signs, bounds = random_pairs(rng, 12)

    def objective(flat):  # A = L L^T, and the best slack is the distance itself or the bound
        factor = flat.reshape(3, 3)
        ratio = ((differences @ factor) ** 2).sum(axis=1) / bounds
        ratio = ratio[signs * (ratio - 1) > 0]
        divergence = flat @ flat - 2 * np.linalg.slogdet(factor)[1]
        return divergence + gamma * (ratio - np.log(ratio) - 1).sum()

    matrix, _, converged = learn_metric(differences, signs, bounds, gamma, 10_000, 1e-9, rng)
    factor = minimize(objective, np.eye(3).ravel(), jac="3-point", tol=1e-8).x.reshape(3, 3)
    assert converged
    np.testing.assert_allclose(matrix, factor @ factor.T, atol=1e-4)


@given(SEEDS, GAMMAS)
def test_blocks_equal_single_projections_and_keep_the_dual_identities(seed, gamma):
    rng = np.random.default_rng(seed)
    differences, signs, bounds = random_pairs(rng, 40)
    order, single = rng.integers(40, size=75), Projections(np.eye(3), np.zeros(40), bounds)
    blocked = project_pairs(single, differences, signs, gamma, order)
    for pair in order:
        single = project_pairs(single, differences, signs, gamma, np.array([pair]))
    np.testing.assert_allclose(blocked.matrix, single.matrix, atol=1e-8)
    pull = signs * blocked.duals
    inverse = np.eye(3) + differences.T * pull @ differences
    np.testing.assert_allclose(blocked.matrix @ inverse, np.eye(3), atol=1e-7)
    np.testing.assert_allclose(1 / blocked.slacks, 1 / bounds - pull / gamma)


@given(st.integers(0, 12), st.integers(0, 80))
def test_sampled_pairs_are_distinct_and_run_out_only_at_all_pairs(n_rows, n_pairs):
    every = set(combinations(range(n_rows), 2))
    pairs = [tuple(pair) for pair in sample_pairs(n_rows, n_pairs, np.random.default_rng(0))]
    assert len(pairs) == len(set(pairs) & every) == min(n_pairs, len(every))


def test_the_settings_and_the_learnt_distance(blobs):
    X, truth, _ = blobs
    itml = ITML().fit(X, truth)
    assert len(itml.pairs_) == 20 * 3**2
    assert (itml.similar_ == np.equal(*truth[itml.pairs_.T])).all()
    assert itml.bounds_ == pytest.approx(np.percentile(pdist(X, "sqeuclidean"), [5, 95]))
    np.testing.assert_allclose(pdist(itml.transform(X)), pdist(X, "mahalanobis", VI=itml.metric_))
    np.testing.assert_array_equal(ITML().fit(X).transform(X), X)


@given(SEEDS, st.integers(2, 12))
def test_few_rows_of_many_columns_meet_the_optimum_s_conditions(seed, n_rows):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30, 10))
    X[1] = X[0]
    itml = ITML(tol=1e-10).fit(X, np.where(np.arange(30) < n_rows, np.arange(30) % 2, -1))
    differences, signs = np.subtract(*X[itml.pairs_.T]), np.where(itml.similar_, 1, -1)
    bounds = np.where(itml.similar_, *itml.bounds_)
    distances = np.vecdot(differences @ itml.metric_, differences)
    pull = np.where(signs * (distances - bounds) > 0, 1 / bounds - 1 / distances, 0)
    inverse = np.eye(10) + differences.T * pull @ differences  # the objective's gradient is zero
    np.testing.assert_allclose(itml.metric_ @ inverse, np.eye(10), atol=1e-6)
    np.testing.assert_allclose(pdist(itml.transform(X)), pdist(X, "mahalanobis", VI=itml.metric_))


def test_the_unit_of_the_data_does_not_matter(blobs):
    X, _, y = blobs
    np.testing.assert_allclose(ITML().fit(X * 1e6, y).metric_, ITML().fit(X, y).metric_, atol=1e-8)


@pytest.mark.filterwarnings("error")
def test_one_metric_serves_several_clusterings(blobs):
    table, y = pd.DataFrame(blobs[0], columns=list("abcd")), blobs[2]
    itml = ITML(random_state=5).fit(table, y)
    learnt = itml.transform(table)
    for seed in range(2):
        model = ITMLKMeans(itml=FrozenEstimator(itml), random_state=seed).fit(table, y)
        np.testing.assert_array_equal(model.transform(table), learnt)
    np.testing.assert_array_equal(ITMLKMeans(random_state=5).fit_transform(table, y), learnt)


def test_an_unfinished_metric_is_reported(blobs):
    assert not ITMLKMeans(itml=ITML(max_iter=1)).fit(blobs[0], blobs[2]).converged_


@pytest.mark.parametrize("setting", [{"gamma": 0}, {"tol": -1}, {"n_pairs": 0}, {"max_iter": 0.5}])
def test_a_bad_setting_is_named(blobs, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        ITML(**setting).fit(blobs[0])
