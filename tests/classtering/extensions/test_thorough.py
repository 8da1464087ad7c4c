"""What our search finds on generated data."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

from classtering import Classtering
from classtering.experiments.synthetic import cake, ring
from classtering.extensions import thorough
from fewlabels.experiments import draw_labels


@pytest.mark.parametrize(("ranks", "seed"), [([1, 2, 3, 4], 0), ([7, 4, 3, 2, 2, 1], 1)])
def test_recovers_the_components_and_their_ranks(ranks, seed):
    rng = np.random.default_rng(seed)
    groups = [
        5 * rng.normal(size=10) + rng.normal(size=(150, rank)) @ rng.normal(size=(rank, 10))
        for rank in ranks
    ]
    model = Classtering().fit(np.vstack(groups) + 0.2 * rng.normal(size=(150 * len(ranks), 10)))
    assert model.n_components_ == len(ranks)
    assert adjusted_rand_score(np.repeat(range(len(ranks)), 150), model.labels_) == 1
    assert model.effective_dimensions_[model.labels_[::150]].tolist() == ranks
    np.testing.assert_allclose(model.noise_variance_, 0.04, rtol=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_one_gaussian_is_one_component(seed):
    assert Classtering().fit(np.random.default_rng(seed).normal(size=(500, 5))).n_components_ == 1


def test_a_later_start_leaves_the_optimum_where_splits_stick():
    X, truth = ring(400)
    history = Classtering().fit(X, draw_labels(truth, 2)).history_
    first = history[(history["start"] == 0) & history["accepted"]]
    assert history["F"][-1] > first["F"].max() + 50


def test_every_accepted_move_raises_the_bound():
    X, truth = ring(400)
    best, moves = {}, set()
    for stage, _ in Classtering().fit_stages(X, draw_labels(truth, 2)):
        if stage.accepted:
            assert best.get(stage.start, -np.inf) <= stage.state.F
            best[stage.start] = stage.state.F
            moves.add(stage.move)
    assert moves == {"start", "birth", "death", "refit"}


def test_no_labelled_class_is_merged_away():
    X, truth = load_iris(return_X_y=True)
    model = Classtering().fit(X, draw_labels(truth, 5))
    assert set(model.cluster_classes_) == {0, 1, 2}
    assert model.score(X, truth) > 0.95


def test_a_restart_frees_the_rows_that_hold_wine_in_a_lower_optimum(monkeypatch):
    X, truth = load_wine(return_X_y=True)
    draws = [draw_labels(truth, 5, seed) for seed in range(4)]
    shaken = [Classtering().fit(X, y) for y in draws]
    monkeypatch.setattr(thorough.ThoroughSearch, "shake", lambda self, best: self.improve(best, 0))
    plain = [Classtering().fit(X, y) for y in draws]
    assert sum(m.lower_bound_ for m in shaken) > sum(m.lower_bound_ for m in plain) + 5
    assert sum(m.score(X, truth) for m in shaken) > sum(m.score(X, truth) for m in plain)


def test_on_a_large_table_a_start_that_is_behind_is_dropped(monkeypatch):
    monkeypatch.setattr(thorough, "SMALL_TABLE_ROWS", 0)
    X, truth = make_blobs(600, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    history = Classtering().fit(X, draw_labels(truth, 2)).history_
    assert history[history["start"] > 0]["accepted"].tolist() == [False, False]


def test_a_higher_bound_is_refused_when_it_loses_the_labels():
    X, truth = cake(seed=5)
    model = Classtering().fit(X, draw_labels(truth, 200, seed=5))
    assert model.history_["F"].max() > model.lower_bound_
    assert model.score(X, truth) > 0.96


def test_a_large_table_is_searched_on_a_sample_that_keeps_every_class(monkeypatch):
    monkeypatch.setattr(thorough, "SAMPLE_ROWS", 200)
    X, truth = make_blobs([1500, 1500, 12], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    model = Classtering().fit(X, draw_labels(truth, 3))
    assert model.n_components_ == 3
    assert model.score(X, truth) == 1
