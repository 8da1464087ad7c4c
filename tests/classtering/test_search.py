"""The authors' search, and what both searches must do."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from classtering import Classtering
from classtering.experiments.synthetic import gauss
from classtering.model import Data
from classtering.sweeps import State
from fewlabels.experiments import draw_labels


@pytest.mark.parametrize("search", ["thorough", "authors"])
def test_two_groups_in_one_dimension(search):
    X, _ = make_blobs(200, centers=[[0], [8]], random_state=0)
    model = Classtering(search=search).fit(X)
    np.testing.assert_allclose(np.sort(model.means_.ravel()), [0, 8], atol=0.3)


def test_the_authors_search_keeps_their_priors_and_only_splits_that_raise_the_bound():
    X, truth = gauss()
    model = Classtering(search="authors").fit(X, draw_labels(truth, 20))
    priors, history = model.model_.priors, model.history_
    assert (priors.a_star, priors.b_star, priors.alpha_star, priors.gamma_star) == (1, 1, 1, 1)
    assert set(history["n_components"][history["accepted"]]) == {2, 3, 4, 5}
    assert np.all(np.diff(history["F"][history["accepted"]]) > 0)
    assert not history["accepted"][-5:].any()  # It stops once each component has failed.


@pytest.mark.parametrize("search", ["thorough", "authors"])
def test_the_lower_bound_is_that_of_the_model_returned(search):
    X, truth = gauss(300)
    y = draw_labels(truth, 5)
    model = Classtering(search=search).fit(X, y)
    state = State.of(Data.of(model.scaling_.apply(X), y, 2), model.model_)
    assert model.lower_bound_ == pytest.approx(state.F - len(X) * np.log(X.std(axis=0)).sum())
    assert model.lower_bounds_[-1] == model.lower_bound_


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


def test_stages_show_each_model_and_end_as_fit_does():
    X, truth = gauss(300)
    y = draw_labels(truth, 2)
    model = Classtering()
    frames = list(model.fit_stages(X, y))
    assert [frame.n_components_ for _, frame in frames] == model.history_["n_components"].tolist()
    assert model.lower_bound_ == pytest.approx(Classtering().fit(X, y).lower_bound_)
