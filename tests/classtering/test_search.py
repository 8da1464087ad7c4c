"""What the searches find on generated data."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score

from classtering import Classtering, thorough
from classtering.experiments.synthetic import cake, gauss, ring
from classtering.model import Data
from classtering.sweeps import State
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


@pytest.mark.parametrize("search", ["thorough", "authors"])
def test_two_groups_in_one_dimension(search):
    X, _ = make_blobs(200, centers=[[0], [8]], random_state=0)
    model = Classtering(search=search).fit(X)
    np.testing.assert_allclose(np.sort(model.means_.ravel()), [0, 8], atol=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_one_gaussian_is_one_component(seed):
    assert Classtering().fit(np.random.default_rng(seed).normal(size=(500, 5))).n_components_ == 1


def test_the_authors_search_keeps_their_priors_and_only_splits_that_raise_the_bound():
    X, truth = gauss()
    model = Classtering(search="authors").fit(X, draw_labels(truth, 20))
    priors, history = model.model_.priors, model.history_
    assert (priors.a_star, priors.b_star, priors.alpha_star, priors.gamma_star) == (1, 1, 1, 1)
    assert set(history["n_components"][history["accepted"]]) == {2, 3, 4, 5}
    assert np.all(np.diff(history["F"][history["accepted"]]) > 0)
    assert not history["accepted"][-5:].any()  # It stops once each component has failed.


def test_a_later_start_leaves_the_optimum_where_splits_stick():
    X, truth = ring(400)
    history = Classtering().fit(X, draw_labels(truth, 2)).history_
    first = history[(history["start"] == 0) & history["accepted"]]
    assert history["F"][-1] > first["F"].max() + 50


@pytest.mark.parametrize("search", ["thorough", "authors"])
def test_the_lower_bound_is_that_of_the_model_returned(search):
    X, truth = gauss(300)
    y = draw_labels(truth, 5)
    model = Classtering(search=search).fit(X, y)
    state = State.of(Data.of(model.scaling_.apply(X), y, 2), model.model_)
    assert model.lower_bound_ == pytest.approx(state.F - len(X) * np.log(X.std(axis=0)).sum())
    assert model.lower_bounds_[-1] == model.lower_bound_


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


def test_a_higher_bound_is_refused_when_it_loses_the_labels():
    X, truth = cake(seed=5)
    model = Classtering().fit(X, draw_labels(truth, 200, seed=5))
    assert model.history_["F"].max() > model.lower_bound_
    assert model.score(X, truth) > 0.96


@pytest.mark.parametrize("search", ["thorough", "authors"])
@pytest.mark.parametrize("count", [1, 2, 5, 9])
def test_n_components_fixes_the_count(search, count):
    X, truth = gauss(200)
    model = Classtering(n_components=count, search=search).fit(X, draw_labels(truth, 3))
    assert model.n_components_ == count


def test_a_fixed_count_stops_the_authors_search_on_its_own_path():
    X, truth = gauss(300)
    y = draw_labels(truth, 3)
    free = Classtering(search="authors").fit(X, y).history_
    fixed = Classtering(search="authors", n_components=4).fit(X, y)
    np.testing.assert_array_equal(fixed.history_, free[: len(fixed.history_)])
    assert fixed.n_components_ == 4


@pytest.mark.parametrize("search", ["thorough", "authors"])
def test_more_components_than_distinct_rows(search):
    X = np.repeat([[0.0, 1], [1, 3]], 10, axis=0)
    model = Classtering(n_components=5, search=search).fit(X)
    assert model.n_components_ == 5
    assert np.isfinite(model.lower_bound_)


def test_a_large_table_is_searched_on_a_sample_that_keeps_every_class(monkeypatch):
    monkeypatch.setattr(thorough, "SAMPLE_ROWS", 200)
    X, truth = make_blobs([1500, 1500, 12], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    model = Classtering().fit(X, draw_labels(truth, 3))
    assert model.n_components_ == 3
    assert model.score(X, truth) == 1


def test_stages_show_each_model_and_end_as_fit_does():
    X, truth = gauss(300)
    y = draw_labels(truth, 2)
    model = Classtering()
    frames = list(model.fit_stages(X, y))
    assert [frame.n_components_ for _, frame in frames] == model.history_["n_components"].tolist()
    assert model.lower_bound_ == pytest.approx(Classtering().fit(X, y).lower_bound_)
