import pickle
import random

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading
from sklearn.utils.estimator_checks import check_estimator

from fewlabels.errors import InputError
from fewlabels.experiments import draw_labels
from msaeclust import MSAEClust
from msaeclust.competitors import SeededKMeans

X, TRUTH = make_blobs(90, n_features=8, centers=3, random_state=0)
CODES = draw_labels(TRUTH, 4, 0)
NAMES = np.array(["ant", "bee", "cat"])
Y = np.where(CODES < 0, None, NAMES[CODES])
NEW = X[::3] + 0.01


def small(**changes):
    return MSAEClust(ensemble_size=3, epochs=30, learning_rate=5e-3).set_params(**changes)


@pytest.fixture(scope="module")
def model():
    return small().fit(X, Y)


def test_finds_planted_groups_and_names_them(model):
    assert adjusted_rand_score(TRUTH, model.labels_) == 1
    assert_array_equal(model.transduction_, NAMES[TRUTH])
    assert_array_equal(model.predict_class(NEW), NAMES[TRUTH[::3]])
    assert_array_equal(model.cluster_classes_[model.labels_], NAMES[TRUTH])
    assert not model.unreached_.any()
    assert model.assign(NEW).confidence.min() > 1 / 3


def test_training_rows_are_placed_as_new_rows_are(model):
    assert_array_equal(model.transform(X), model.embedding_)
    assert_array_equal(model.predict(X), model.labels_)
    assert model.embedding_.shape == (90, 9)


def test_both_losses_fall(model):
    for losses in model.history_.values():
        assert losses.shape == (3, 30)
        assert (losses[:, -1] < losses[:, 0]).all()


def test_passes_scikit_learns_checks():
    outcomes = check_estimator(MSAEClust(ensemble_size=3, epochs=2), on_skip=None)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


def test_labels_reach_it_through_a_pipeline(model):
    pipeline = make_pipeline(StandardScaler(), small())
    assert adjusted_rand_score(pipeline.fit_predict(X, Y), model.labels_) == 1
    assert_array_equal(pipeline[-1].classes_, NAMES)


def test_clone_pickle_and_seed(model):
    assert_array_equal(clone(model).fit(X, Y).embedding_, model.embedding_)
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(X), model.embedding_)
    assert not np.array_equal(small(random_state=1).fit(X, Y).embedding_, model.embedding_)


def test_data_frames_in_and_out():
    table = pd.DataFrame(X, columns=list("abcdefgh"), index=np.arange(90) * 2)
    fitted = small().set_output(transform="pandas").fit(table, pd.Series(Y, table.index))
    embedding = fitted.transform(table)
    assert list(embedding) == [f"msaeclust{column}" for column in range(9)]
    assert embedding.index.equals(table.index)
    assert_array_equal(fitted.predict(table), fitted.labels_)


def test_global_random_state_is_left_alone():
    before = random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    small(random_state=None, clusterer=GaussianMixture(3)).fit(X, Y)
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before  # noqa: NPY002


@pytest.mark.parametrize("clusterer", [KMeans(3), SeededKMeans()], ids=repr)
def test_a_clusterer_with_centres_places_new_rows_itself(clusterer):
    fitted = small(clusterer=clusterer).fit(X, Y)
    assert len(fitted.prototypes_.points) == 3
    assert_array_equal(fitted.predict(NEW), fitted.clusterer_.predict(fitted.transform(NEW)))
    assert not hasattr(clusterer, "labels_")


@pytest.mark.parametrize(
    "clusterer",
    [AgglomerativeClustering(3), GaussianMixture(3), LabelSpreading(), DBSCAN(0.15)],
    ids=repr,
)
def test_other_clusterers_lend_new_rows_the_nearest_training_rows_cluster(clusterer):
    fitted = small(clusterer=clusterer).fit(X, Y)
    nearest = pairwise_distances_argmin(fitted.transform(NEW), fitted.embedding_)
    assert_array_equal(fitted.predict(NEW), fitted.labels_[nearest])
    assert fitted.labels_.min() == 0
    assert len(fitted.cluster_classes_) == fitted.labels_.max() + 1


def test_the_clusterer_gets_the_labels():
    fitted = small(clusterer=SeededKMeans()).fit(X, Y)
    assert_array_equal(fitted.labels_, TRUTH)


@pytest.mark.parametrize(
    ("rows", "labels", "truth"),
    [
        (np.c_[X[:, :6], np.ones((90, 2))], CODES, TRUTH),
        (np.tile(X[:9], (10, 1)), np.r_[TRUTH[:9], [-1] * 81], np.tile(TRUTH[:9], 10)),
        (TRUTH[:, None] * 10 + X[:, :1] / 100, CODES, TRUTH),
        (X, draw_labels(TRUTH, 1, 0), TRUTH),
        (X, None, TRUTH),
    ],
    ids=["constant columns", "duplicate rows", "one feature", "one label a class", "no labels"],
)
def test_awkward_tables_work(rows, labels, truth):
    assert adjusted_rand_score(truth, small(n_clusters=3).fit_predict(rows, labels)) == 1


def test_without_labels_there_are_eight_clusters_and_no_classes():
    fitted = small().fit(X)
    assert len(np.unique(fitted.labels_)) == 8
    assert len(fitted.classes_) == 0
    assert np.isnan(fitted.assign(NEW).confidence).all()


@pytest.mark.parametrize(
    ("changes", "rows", "labels", "message"),
    [
        ({}, np.where(X > 9, np.nan, X), Y, "NaN"),
        ({}, np.where(X > 9, np.inf, X), Y, "infinity"),
        ({}, X, Y[:-1], "90 rows"),
        ({"n_clusters": 91}, X, Y, "n_clusters=91"),
        ({"epochs": 0}, X, Y, "epochs must be"),
        ({"ensemble_size": 2.5}, X, Y, "ensemble_size must be"),
        ({"learning_rate": np.nan}, X, Y, "learning_rate must be"),
        ({"decay": -1}, X, Y, "decay must be"),
        ({"engine": "xla"}, X, Y, "'compiled' or 'fit'"),
        ({"widths": [4, 3]}, X, Y, "widths must be"),
        ({"widths": [(4, 0)]}, X, Y, "widths must be"),
        ({"widths": [()]}, X, Y, "widths must be"),
        ({"activation": "rellu"}, X, Y, "activation must be one of Keras's"),
        ({"activation": np.tanh}, X, Y, "activation must be"),
        ({"clusterer": KMeans}, X, Y, "clusterer must be"),
        ({"clusterer": KMeans(91)}, X, Y, "n_clusters=91"),
        ({"random_state": -1}, X, Y, "random_state must be"),
    ],
)
def test_bad_input_is_refused_before_training(changes, rows, labels, message, monkeypatch):
    monkeypatch.setattr("msaeclust.estimator.clusterer.multiresolution_strategy", None)
    with pytest.raises(InputError, match=message):
        small(**changes).fit(rows, labels)


def test_a_columns_weight_is_the_top_of_its_scaled_range():
    weights = np.linspace(0.3, 1, 8)
    fitted = small().fit(X, Y, column_weights=weights)
    scaled = (X - fitted.data_min_) / (fitted.data_max_ - fitted.data_min_)
    assert_allclose([scaled.min(axis=0), scaled.max(axis=0)], [np.zeros(8), weights])
    assert_array_equal(fitted.transform(X), fitted.embedding_)
    for wrong in (weights[1:], weights * 2, weights * 0, weights * np.nan, ["1"] * 8):
        with pytest.raises(InputError, match="column_weights must be 8 numbers"):
            small().fit(X, Y, column_weights=wrong)


def test_divergence_is_an_error():
    with pytest.raises(InputError, match="diverged"):
        small(learning_rate=1e30).fit(X, Y)


def test_a_member_is_an_ordinary_keras_model(model, tmp_path):
    import keras

    softmaxes = [model.keras_model(member)(NEW)[1] for member in range(3)]
    _, codes, confidence = model.assign(NEW)
    assert_allclose(np.mean(softmaxes, axis=0)[np.arange(30), codes], confidence, atol=1e-5)
    model.keras_model().save(tmp_path / "member.keras")
    assert_allclose(keras.saving.load_model(tmp_path / "member.keras")(NEW)[1], softmaxes[0])


def test_another_activation_and_depth_reach_the_embedding_the_export_and_the_file(tmp_path):
    import keras

    fitted = small(activation=keras.activations.tanh, widths=[(7, 5, 3), (6, 4, 2)]).fit(X, Y)
    assert fitted.widths_ == [(7, 5, 3), (6, 4, 2), (7, 5, 3)]
    assert fitted.embedding_.min() < 0
    fitted.set_params(activation="relu").save(tmp_path / "tanh.model")  # the fit's own holds
    loaded = MSAEClust.load(tmp_path / "tanh.model")
    assert_array_equal(loaded.transform(X), fitted.embedding_)
    members = [loaded.keras_model(member) for member in range(3)]
    parts = [keras.Model(m.input, m.get_layer("bottleneck").output)(NEW) for m in members]
    assert_allclose(np.hstack(parts), fitted.transform(NEW), atol=1e-5)


def test_the_literal_engine_runs_here_and_calls_back():
    import keras

    seen = []

    class Watch(keras.callbacks.Callback):
        def on_epoch_end(self, epoch, logs):
            seen.append((self.model.name, epoch, logs["loss"]))

    fitted = small(engine="fit", ensemble_size=1, epochs=2).fit(X, Y, callbacks=[Watch()])
    (on_all,), (on_labelled,) = fitted.history_.values()
    assert seen[::2] == [("autoencoder", epoch, on_all[epoch]) for epoch in range(2)]
    assert seen[1::2] == [("ssae", epoch, on_labelled[epoch]) for epoch in range(2)]
    with pytest.raises(InputError, match='need engine="fit"'):
        small().fit(X, Y, callbacks=[Watch()])


@pytest.mark.parametrize("step", ["multiresolution_strategy", "name_clusters"])
def test_an_interrupted_refit_leaves_the_earlier_fit_whole(model, step, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    before = dict(vars(model))
    monkeypatch.setattr(f"msaeclust.estimator.clusterer.{step}", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(pd.DataFrame(X[:, :5], columns=list("abcde")), CODES)
    assert vars(model).keys() == before.keys()
    assert all(vars(model)[name] is value for name, value in before.items())
