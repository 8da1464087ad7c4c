import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import normalized_mutual_info_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.semi_supervised import LabelSpreading

from fewlabels.errors import InputError
from fewlabels.experiments import (
    compare,
    draw_labels,
    paired_differences,
    plot_comparison,
    read_results,
)

X, TRUTH = load_wine(return_X_y=True)
WINE = {"wine": (X, np.array(list("abc"))[TRUTH])}


class Coin(BaseEstimator):
    def __init__(self, sides=3, random_state=None):
        self.sides, self.random_state = sides, random_state

    def fit(self, X, y):
        self.labels_ = np.random.default_rng(self.random_state).integers(self.sides, size=len(X))
        return self


def test_scores_are_those_of_a_fit_by_hand():
    methods = {"1-NN": KNeighborsClassifier(1), "graph": LabelSpreading(), "k": KMeans(3)}
    table = compare(methods, WINE, [4], draws=2)
    assert list(table) == ["method", "dataset", "labels_per_class", "draw", *table.columns[4:]]
    found = table[table["draw"] == 1].set_index("method")
    y, rows = draw_labels(TRUTH, 4, 1), minmax_scale(X)
    by_hand = {
        "1-NN": KNeighborsClassifier(1).fit(rows[y >= 0], y[y >= 0]).predict(rows),
        "graph": LabelSpreading().fit(rows, y).transduction_,
    }
    for name, classes in by_hand.items():
        assert found["accuracy"][name] == np.mean((classes == TRUTH)[y < 0])
    clusters = KMeans(3, random_state=1).fit_predict(rows)
    expected = normalized_mutual_info_score(TRUTH, clusters, average_method="geometric")
    assert found["nmi"]["k"] == pytest.approx(expected)
    majority = pd.crosstab(clusters[y < 0], TRUTH[y < 0]).max(axis=1).sum() / np.sum(y < 0)
    assert found["accuracy"]["k"] == pytest.approx(majority)


def test_a_folder_resumes_until_the_method_or_the_data_change(tmp_path, monkeypatch):
    def n_stored(method, data=WINE, draws=2):
        compare({"coin": method}, data, [2], draws, results=tmp_path)
        return len(read_results(tmp_path))

    assert [n_stored(Coin(), draws=1), n_stored(Coin()), n_stored(Coin())] == [1, 2, 2]
    assert n_stored(Coin(sides=4)) == 4
    assert n_stored(Coin(), {"wine": (X[:, 1:], TRUTH)}) == 6

    def fit(self, X, y):
        self.labels_ = np.zeros(len(X))
        return self

    monkeypatch.setattr(Coin, "fit", fit)
    assert n_stored(Coin()) == 8


def test_differences_are_paired_and_plotted():
    table = compare({"k": KMeans(3), "same": KMeans(3), "$coin": Coin()}, WINE, [2, 5], draws=3)
    outcomes = paired_differences(table, "k").set_index("against")["outcome"]
    assert dict(outcomes) == {"same": "no difference", "$coin": "better"}
    (axes,) = plot_comparison(table).axes
    means = table[table["method"] == "k"].groupby("labels_per_class")["nmi"].mean()
    np.testing.assert_allclose(axes.containers[0][0].get_ydata().astype(float), means)


def test_a_cluster_gives_the_local_table(cluster):
    arguments = ({"k": KMeans(3)}, WINE, [2], 3)
    remote = compare(*arguments, scheduler=cluster.scheduler_address)
    assert remote.drop(columns="seconds").equals(compare(*arguments).drop(columns="seconds"))


@pytest.mark.parametrize(
    ("data", "counts", "message"),
    [((X, TRUTH[1:]), [2], "one true class for each row"), ((X, TRUTH), [2, 50], "2 has 48")],
)
def test_bad_data_are_refused_before_any_fit(data, counts, message):
    with pytest.raises(InputError, match=message):
        compare({"broken": Coin(sides=-1)}, {"wine": data}, counts)


def test_a_failing_method_shows_its_own_error():
    with pytest.raises(RuntimeError, match=r"(?s)method=broken.*high <= 0"):
        compare({"broken": Coin(sides=-1)}, WINE, [2])
