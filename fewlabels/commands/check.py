"""How accurate is `fit` on this table? Hide some labels and see."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading

from fewlabels.committee.estimator import Committee
from fewlabels.folds import NEVER, deal_folds
from fewlabels.labels import UNLABELLED
from fewlabels.progress import progress_bar

NEIGHBOURS = 10
GRAPH_ROWS = 20_000

# From the visible labels and the hidden rows' indices to the classes of those rows.
type Guess = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Trial(NamedTuple):
    """For each hidden label: its row and fold, who got it right, and the committee's confidence.

    `correct` lists the committee, the method, the method without labels, the rivals and chance.
    """

    row: np.ndarray
    fold: np.ndarray
    correct: dict[str, np.ndarray]
    confidence: np.ndarray


def run_trial(model: Committee, X: np.ndarray, codes: np.ndarray, n_folds: int, seed: int) -> Trial:
    """Hide each fold of the labels in turn. Its rows stay in the table, unlabelled."""
    fold = deal_folds(codes, n_folds, np.random.default_rng(seed))
    model, name = clone(model).set_params(unlabelled=UNLABELLED), type(model.method).__name__
    guesses: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(X), UNLABELLED))
    confidence, tested = np.zeros(len(X)), np.flatnonzero(fold != NEVER)
    with progress_bar("Checking", int(fold.max()) + 2) as bar:
        others = _other_guessers(model, X, codes, seed)
        bar.update()
        for number in range(fold.max() + 1):
            visible = np.where(fold == number, UNLABELLED, codes)
            hidden = np.flatnonzero(fold == number)
            model.fit(X, visible)
            confidence[hidden] = model.confidence_[hidden]
            guesses["committee"][hidden] = model.transduction_[hidden]
            guesses[name][hidden] = model.method_.transduction_[hidden]
            for other, guess in others.items():
                guesses[other][hidden] = guess(visible, hidden)
            bar.update()
    correct = {who: (guess == codes)[tested] for who, guess in guesses.items()}
    return Trial(tested, fold[tested], correct, confidence[tested])


def _other_guessers(
    model: Committee, X: np.ndarray, codes: np.ndarray, seed: int
) -> dict[str, Guess]:
    n_labels, blind = np.bincount(codes[codes != UNLABELLED]), clone(model)
    if blind.method.get_params().get("n_clusters", 0) is None:
        blind.set_params(method__n_clusters=len(n_labels))
    fences = blind.fit(X).panel_.fences
    scaled = fences.unit(fences.clip(X))
    k_means = KMeans(len(n_labels), n_init=10, random_state=seed)

    def forest(visible: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        known = visible != UNLABELLED
        trees = RandomForestClassifier(random_state=seed).fit(scaled[known], visible[known])
        return trees.predict(scaled[hidden])

    return {
        f"{type(model.method).__name__} without labels": _by_cluster(scaled, blind.labels_),
        "k-means": _by_cluster(scaled, k_means.fit_predict(scaled)),
        "label spreading": _by_spreading(scaled, codes, seed),
        "random forest": forest,
        "chance": lambda _, hidden: np.full(len(hidden), n_labels.argmax()),
    }


def _by_cluster(X: np.ndarray, clusters: np.ndarray) -> Guess:
    """A cluster takes its commonest visible label or, with none, the one nearest its centre."""

    def guess(visible: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        known, class_of = visible != UNLABELLED, {}
        for cluster in np.unique(clusters[hidden]):
            votes = visible[known & (clusters == cluster)]
            if not len(votes):
                centre = X[clusters == cluster].mean(axis=0, keepdims=True)
                votes = visible[known][pairwise_distances_argmin(centre, X[known])]
            class_of[cluster] = np.bincount(votes).argmax()
        return np.array([class_of[cluster] for cluster in clusters[hidden]])

    return guess


def _by_spreading(X: np.ndarray, codes: np.ndarray, seed: int) -> Guess:
    """The graph takes quadratic time, so it is built once, on a sample of the unlabelled rows."""
    unlabelled = np.random.default_rng(seed).permutation(np.flatnonzero(codes == UNLABELLED))
    rows = np.union1d(np.flatnonzero(codes != UNLABELLED), unlabelled[:GRAPH_ROWS])
    graph = kneighbors_graph(X[rows], min(NEIGHBOURS, len(rows) - 1))
    graph = graph.maximum(graph.T)

    def guess(visible: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        spreading = LabelSpreading(kernel=lambda *_: graph.copy(), alpha=0.9, max_iter=1000)
        return spreading.fit(X[rows], visible[rows]).transduction_[np.searchsorted(rows, hidden)]

    return guess
