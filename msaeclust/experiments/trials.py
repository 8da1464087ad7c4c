"""The cells of Section V: one method on one dataset, at one number of labels a class.

A draw's number seeds its labelled rows, which all methods share, and the method itself.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import normalized_mutual_info_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import LabelSpreading

from fewlabels.experiments import draw_labels
from fewlabels.labels import UNLABELLED
from msaeclust.competitors import ITML, ITMLKMeans, MPCKMeans, PCKMeans, SeededKMeans
from msaeclust.engine.workers import count_workers, train_members
from msaeclust.estimator.parameters import one_seed
from msaeclust.experiments.datasets import load_dataset
from msaeclust.experiments.measures import nmi, picture, scores
from msaeclust.kmeans import KMEANS_STARTS, best_kmeans
from msaeclust.member import Member, Settings, Shape
from msaeclust.multiresolution import bottleneck_edges, draw_members, juxtapose, unit_scale

PAPER_SIZE = 30
ITML_GAMMAS = (1.0, 0.1, 10.0, 0.01)  # Davis et al. choose among these; the first wins a tie


@lru_cache(maxsize=2)
def scaled_dataset(data: str) -> tuple[np.ndarray, np.ndarray]:
    """The [0, 1] matrix that every method gets, and the true classes."""
    name, _, encoding = data.partition("-")
    if name in ("iris", "wine", "digits"):
        X, truth = getattr(datasets, f"load_{name}")(return_X_y=True)
    else:
        X, truth = load_dataset(name, "integer" if encoding == "integer" else "one-hot")
    return unit_scale(X, X.min(axis=0), X.max(axis=0)), truth


def ensemble(
    data: str,
    per_class: int,
    draws: list[int],
    sizes: list[int],
    clusterings: int,
    changes: dict[str, Any],
    pictured: bool,
) -> list[dict[str, Any]]:
    """MSAEClust. Each size is a prefix of the largest ensemble, and all draws train together.

    `changes` departs from the paper: the fields of `Settings`, and the options of `_members`.
    """
    X, truth = scaled_dataset(data)
    options = {name: on for name, on in changes.items() if not hasattr(Settings, name)}
    settings = Settings(**{name: changes[name] for name in changes.keys() - options})
    labels = {draw: draw_labels(truth, per_class, draw) for draw in draws}
    members = [
        member
        for draw in draws
        for member in _members(X, labels[draw], max(sizes), settings, one_seed(draw), **options)
    ]
    trained = iter(train_members(X, members, settings, progress=False))
    k, rows = len(np.unique(truth)), []
    for draw in draws:
        weights = [next(trained).weights for _ in range(max(sizes))]
        stacked, edges = juxtapose(weights, X), bottleneck_edges(weights)
        for size in sizes:
            embedding = np.ascontiguousarray(stacked[:, : edges[size]])
            seeds = range(one_seed(draw), one_seed(draw) + clusterings)
            runs = [best_kmeans(embedding, k, seed, count_workers(None)).labels_ for seed in seeds]
            rows.append({"draw": draw, "size": size} | scores(truth, labels[draw], runs))
            if pictured and size == PAPER_SIZE:
                rows[-1] |= picture(embedding, truth, draw)
    return rows


def _members(
    X: np.ndarray,
    labels: np.ndarray,
    size: int,
    settings: Settings,
    seed: int,
    equal_widths: bool = False,
    full_first_layer: bool = False,
    bottleneck_floor: bool = True,
    one_order: bool = False,
) -> list[Member]:
    d = X.shape[1]
    middle = [(3 * d // 4, 3 * d // 8)] if equal_widths else None  # of the two ranges
    members = draw_members(d, labels, size, settings.epochs, seed, middle, bottleneck_floor)
    if full_first_layer:  # the width that [d/2, d] allows and [d/2, d) doesn't, in every member
        full = [(d, Shape.of(member.weights).bottleneck) for member in members]
        members = draw_members(d, labels, size, settings.epochs, seed, full)
    if one_order:  # as Keras 3 shuffles arrays on TensorFlow
        return [m._replace(orders=[next(iter(m.orders))] * settings.epochs) for m in members]
    return members


def competitor(
    data: str, method: str, per_class: int, draw: int, clusterings: int, pictured: bool
) -> dict[str, Any]:
    """A method of Section V-A, or one that a user would pick today."""
    X, truth = scaled_dataset(data)
    labels = draw_labels(truth, per_class, draw)
    given, k = labels != UNLABELLED, len(np.unique(truth))
    seeds = range(draw * clusterings, (draw + 1) * clusterings)
    found: dict[str, Any] = {}
    if method == "k-means":
        models = [KMeans(k, n_init=KMEANS_STARTS, random_state=seed) for seed in seeds]
    elif method == "SeededKmeans":
        models = [SeededKMeans()]  # it has no randomness when each class has a seed
    elif method in ("PCKmeans", "MPCKmeans"):
        kind = PCKMeans if method == "PCKmeans" else MPCKMeans
        models = [kind(random_state=seed) for seed in seeds]
    elif method == "ITML":
        found["gamma"] = cross_validated_gamma(X[given], labels[given], draw)
        metric = FrozenEstimator(ITML(gamma=found["gamma"], random_state=draw).fit(X, labels))
        models = [ITMLKMeans(itml=metric, random_state=seed) for seed in seeds]
        found |= picture(metric.transform(X), truth, draw) if pictured else {}
    elif method == "Label spreading":
        spreading = LabelSpreading("knn", n_neighbors=15, alpha=0.9, max_iter=1000)
        return scores(truth, labels, [spreading.fit(X, labels).transduction_])
    elif method == "Random forest":
        forest = RandomForestClassifier(random_state=draw).fit(X[given], labels[given])
        return scores(truth, labels, [forest.predict(X)])
    else:
        raise ValueError(f"unknown method {method!r}")
    return scores(truth, labels, [model.fit(X, labels).labels_ for model in models]) | found


def changed_defaults(data: str, draw: int) -> dict[str, float]:
    """What two of scikit-learn's newer defaults do to the NMI of plain k-means."""
    X, truth = scaled_dataset(data)
    ten, one = (
        KMeans(len(np.unique(truth)), n_init=starts, random_state=draw).fit_predict(X)
        for starts in (KMEANS_STARTS, 1)
    )
    return {
        "one start": nmi(truth, one) - nmi(truth, ten),
        "arithmetic NMI": normalized_mutual_info_score(truth, ten) - nmi(truth, ten),
    }


def cross_validated_gamma(X: np.ndarray, y: np.ndarray, seed: int) -> float:
    """ITML's slack, by two-fold accuracy of four nearest neighbours on the labelled rows alone."""
    search = GridSearchCV(
        make_pipeline(ITML(random_state=seed), KNeighborsClassifier(4)),
        {"itml__gamma": ITML_GAMMAS},
        cv=StratifiedKFold(2, shuffle=True, random_state=seed),
        refit=False,
        error_score="raise",
    )
    return float(search.fit(X, y).best_params_["itml__gamma"])
