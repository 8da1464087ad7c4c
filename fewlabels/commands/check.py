"""Did the labels help, and is this the right method? Hide some labels and see."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import minmax_scale
from sklearn.semi_supervised import LabelSpreading

from fewlabels.estimator import FewLabelsEstimator
from fewlabels.labels import UNLABELLED
from fewlabels.progress import progress_bar

SIGNIFICANCE = 0.05
NEIGHBOURS = 10
GRAPH_ROWS = 20_000

# From the visible labels and the hidden rows' indices to the classes of those rows.
type Guess = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Trial(NamedTuple):
    """For each hidden label: its fold, who got it right, and the method's confidence.

    `correct` lists the method first, then the method without labels, then the rivals.
    """

    fold: np.ndarray
    correct: dict[str, np.ndarray]
    confidence: np.ndarray


def deal_folds(codes: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """The fold in which each row's label is hidden, or -1. No fold hides a whole class."""
    sizes = np.bincount(codes[codes != UNLABELLED], minlength=1)
    rows = np.flatnonzero(np.isin(codes, np.flatnonzero(sizes > 1)))
    rows = np.random.default_rng(seed).permutation(rows)
    rows = rows[np.argsort(codes[rows], kind="stable")]
    fold = np.full(len(codes), -1)
    fold[rows] = np.arange(len(rows)) % n_folds
    return fold


def run_trial(
    model: FewLabelsEstimator, X: np.ndarray, codes: np.ndarray, n_folds: int, seed: int
) -> Trial:
    """Hide each fold of the labels in turn. Its rows stay in the table, unlabelled."""
    fold, name = deal_folds(codes, n_folds, seed), type(model).__name__
    n_classes, tested = int(codes.max()) + 1, fold >= 0
    model = clone(model).set_params(unlabelled=UNLABELLED)
    if model.get_params().get("n_clusters", n_classes) is None:
        model.set_params(n_clusters=n_classes)
    scaled = minmax_scale(X)
    confidence = np.zeros(len(X))

    def method(visible: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        fitted = clone(model).fit(X, visible)
        confidence[hidden] = fitted.confidence_[hidden]
        return fitted.transduction_[hidden]

    def forest(visible: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        known = visible != UNLABELLED
        trees = RandomForestClassifier(random_state=seed).fit(scaled[known], visible[known])
        return trees.predict(scaled[hidden])

    with progress_bar("Checking", int(fold.max()) + 2) as bar:
        k_means = KMeans(n_classes, n_init=10, random_state=seed)
        guessers = {
            name: method,
            f"{name} without labels": _by_cluster(scaled, clone(model).fit(X).labels_),
            "k-means": _by_cluster(scaled, k_means.fit_predict(scaled)),
            "label spreading": _by_spreading(scaled, codes, seed),
            "random forest": forest,
        }
        bar.update()
        correct = {rival: np.zeros(len(X), dtype=bool) for rival in guessers}
        for number in range(fold.max() + 1):
            visible, hidden = np.where(fold == number, UNLABELLED, codes), fold == number
            for rival, guess in guessers.items():
                correct[rival][hidden] = guess(visible, np.flatnonzero(hidden)) == codes[hidden]
            bar.update()
    correct = {rival: right[tested] for rival, right in correct.items()}
    return Trial(fold[tested], correct, confidence[tested])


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


def summarise(trial: Trial) -> list[str]:
    """A table of accuracies, and what it shows."""
    folds = np.unique(trial.fold)
    width = max(map(len, trial.correct))
    lines = [
        f"Accuracy on {len(trial.fold):,} hidden labels, and its range over {len(folds)} folds:"
    ]
    for name, right in trial.correct.items():
        each = [right[trial.fold == number].mean() for number in folds]
        lines.append(f"  {name:{width}}  {right.mean():6.1%}  ({min(each):.0%} to {max(each):.0%})")
    return [*lines, "", _labels_verdict(trial), _method_verdict(trial), _confidence_verdict(trial)]


def _lead(one: np.ndarray, other: np.ndarray, n_comparisons: int = 1) -> int:
    """+1 or -1 where a sign test on the rows that they disagree on finds a winner, or else 0."""
    wins, losses = int((one & ~other).sum()), int((other & ~one).sum())
    clear = wins != losses and binomtest(wins, wins + losses).pvalue < SIGNIFICANCE / n_comparisons
    return int(np.sign(wins - losses)) if clear else 0


def _labels_verdict(trial: Trial) -> str:
    with_labels, without, *_ = trial.correct.values()
    scores = f"{with_labels.mean():.1%} with them against {without.mean():.1%} without"
    return {
        1: f"Your labels helped: {scores}.",
        -1: f"Your labels did harm: {scores}. Look for wrong ones.",
        0: f"Your labels made no clear difference: {scores}, which could be chance.",
    }[_lead(with_labels, without)]


def _method_verdict(trial: Trial) -> str:
    (name, ours), _, *rivals = trial.correct.items()
    rival, theirs = max(rivals, key=lambda pair: pair[1].mean())
    scores = f"{ours.mean():.1%} against {theirs.mean():.1%}"
    return {
        1: f"{name} suits this table: it beats {rival}, the best of the others, {scores}.",
        -1: f"Use {rival} if you want classes: {name} falls behind it, {scores}.",
        0: f"These labels cannot tell {name} from {rival}, the best of the others: {scores}.",
    }[_lead(ours, theirs, len(rivals))]


def _confidence_verdict(trial: Trial) -> str:
    right = next(iter(trial.correct.values()))
    high = trial.confidence >= np.median(trial.confidence)
    if high.all():
        high = trial.confidence > trial.confidence.min()
    if not high.any():
        return "Confidence was the same for every hidden label."
    return (
        f"The more confident guesses were right {right[high].mean():.0%} of the time, "
        f"and the rest {right[~high].mean():.0%}."
    )
