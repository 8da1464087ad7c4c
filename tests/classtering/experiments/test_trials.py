import numpy as np
import pytest

from classtering import Classtering
from classtering.experiments import departures, trials
from classtering.experiments.datasets import DATA, RANKS
from classtering.model import Data
from classtering.sweeps import State


@pytest.mark.parametrize(("name", "slices"), [("Cake", 4), ("Cake of 6", 6), ("Cake of 8", 8)])
def test_cake_is_one_round_shape_whose_slices_alternate(name, slices):
    X, classes, _ = DATA[name](0)
    around = classes[np.argsort(np.arctan2(X[:, 1], X[:, 0]))]
    assert np.sum(around != np.roll(around, 1)) == slices
    assert trials.plain_clusters(name, "DBSCAN", 0) == {"S": 1}


def test_a_fit_measures_the_estimator_without_spreading():
    X, classes, groups = sample = DATA["Gauss"](3)
    y = sample.labels(2, 3)
    model = Classtering(search="authors", spread_labels=False, random_state=3).fit(X, y)
    right = model.transduction_ == classes
    value = trials.fit("Gauss", 2, "authors", 3, {})
    assert value["accuracy"] == pytest.approx(right[y < 0].mean(), abs=1e-5)
    inside = right[(y < 0) & (groups != 2)].mean()  # The boundary halves the third Gaussian.
    assert value["accuracy off the boundary"] == pytest.approx(inside, abs=1e-5)
    assert (value["error in S"], value["exposed"], value["false alarm"]) == (0, 1, 0)
    assert value["error in F"] == -5 * 2 * 3


def test_a_withheld_class_has_no_label_and_is_set_aside():
    assert set(DATA["Planted"](0).labels(5, 0, known_classes=2)) == {-1, 0, 1}
    assert trials.new_classes("Planted", 5, "thorough", 0) == {"exposed": 1, "false alarm": 0}


def test_the_planted_groups_have_their_ranks():
    X, _, groups = DATA["Planted"](0)
    spectra = [np.linalg.eigvalsh(np.cov(X[groups == group].T)) for group in range(3)]
    assert [(spectrum > 0.2).sum() for spectrum in spectra] == RANKS.tolist()


def test_the_programs_q_x_gives_a_lower_bound_than_the_exact_one():
    sample = DATA["Tiny"](0)
    model = trials.as_printed("authors", 0).fit(sample.X, y := sample.labels(1, 0))
    rows = Data.of(model.scaling_.apply(sample.X), y, 2)
    cov = model.model_.loadings.cov
    cov[..., 0, -1] = cov[..., -1, 0] = 0.5 * np.sqrt(cov[..., 0, 0] * cov[..., -1, -1])
    assert departures.faulty_state(rows, model.model_).F < State.of(rows, model.model_).F - 1e-3


def test_a_picture_has_each_row_and_component_on_its_page():
    value = trials.picture("Cake", 200, 0)
    assert (value["points"].min(), value["points"].max()) == (0, trials.PIXELS)
    for fit in value["fits"].values():
        assert len(fit["classes"]) == 1000
        assert 0 < fit["means"].min() < fit["means"].max() < trials.PIXELS
