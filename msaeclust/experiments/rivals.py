"""The competitors' cells. A draw's number seeds its labelled rows, and the method."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import normalized_mutual_info_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import LabelSpreading

from fewlabels.experiments import draw_labels
from fewlabels.experiments.cells import Json
from fewlabels.labels import UNLABELLED
from msaeclust.competitors import ITML, ITMLKMeans, MPCKMeans, PCKMeans, SeededKMeans
from msaeclust.experiments.datasets import scaled_dataset
from msaeclust.experiments.inverted_itml import inverted_transform
from msaeclust.experiments.measures import nmi, picture, scores
from msaeclust.kmeans import KMEANS_STARTS

ITML_GAMMAS = (1.0, 0.1, 10.0, 0.01)  # Davis et al. choose among these; the first wins a tie
LIGHT_WEIGHT = 0.001  # so small that a constraint gives way to distance


def competitor(
    data: str, method: str, per_class: int, draw: int, clusterings: int, pictured: bool
) -> dict[str, Json]:
    """A method of Section V-A, or one that a user would pick today.

    After a comma, its name may give a guess at a setting that the paper omits.
    """
    method, _, guess = method.partition(", ")
    X, truth = scaled_dataset(data)
    labels = draw_labels(truth, per_class, draw)
    given, k = labels != UNLABELLED, len(np.unique(truth))
    seeds = range(draw * clusterings, (draw + 1) * clusterings)
    found: dict[str, Json] = {}
    if method == "k-means":
        models = [KMeans(k, n_init=KMEANS_STARTS, random_state=seed) for seed in seeds]
    elif method == "SeededKmeans":
        models = [SeededKMeans()]  # it has no randomness when each class has a seed
    elif method in ("PCKmeans", "MPCKmeans"):
        kind = PCKMeans if method == "PCKmeans" else MPCKMeans
        weight = {"": 1.0, "light": LIGHT_WEIGHT}[guess]
        models = [kind(weight=weight, random_state=seed) for seed in seeds]
    elif method == "ITML":
        itml = ITML(n_pairs={"": None, "few pairs": int(given.sum())}[guess], random_state=draw)
        found["gamma"] = cross_validated_gamma(itml, X[given], labels[given], draw)
        metric = FrozenEstimator(itml.set_params(gamma=found["gamma"]).fit(X, labels))
        models = [ITMLKMeans(itml=metric, random_state=seed) for seed in seeds]
        found |= picture(metric.transform(X), truth, draw) if pictured else {}
    elif method == "ITML 0.3.0":
        X = X @ inverted_transform(X[given], labels[given], np.random.default_rng(draw)).T
        models = [KMeans(k, n_init=KMEANS_STARTS, random_state=seed) for seed in seeds]
        found |= picture(X, truth, draw) if pictured else {}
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


def cross_validated_gamma(itml: ITML, X: np.ndarray, y: np.ndarray, seed: int) -> float:
    """ITML's slack, by two-fold accuracy of four nearest neighbours on the labelled rows alone."""
    search = GridSearchCV(
        make_pipeline(itml, KNeighborsClassifier(4)),
        {"itml__gamma": ITML_GAMMAS},
        cv=StratifiedKFold(2, shuffle=True, random_state=seed),
        refit=False,
        error_score="raise",
    )
    return float(search.fit(X, y).best_params_["itml__gamma"])
