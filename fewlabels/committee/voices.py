"""The committee's voices. Each is learnt as plain arrays, with its opinion on held-out labels."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from fewlabels.committee.graph import Graph
from fewlabels.committee.space import View
from fewlabels.committee.trees import Forest, tally
from fewlabels.folds import NEVER
from fewlabels.labels import UNLABELLED

MOST_TREES, LEAST_TREES = 120, 12
MANY_CLASSES = 30
RIDGE = 2.0  # of logistic regression
SHRINKAGE = 0.2  # of the Gaussians' covariance, towards a sphere
LABELS_SHARE = 0.1  # The labelled rows weigh at least this much against the others in EM.


class Lesson(NamedTuple):
    """What the voices learn from: a sample of the rows, and the folds that hide its labels."""

    view: View
    clusters: np.ndarray
    codes: np.ndarray
    fold: np.ndarray
    n_clusters: int
    n_classes: int
    graph: Graph
    effort: float  # 1 for a small table. A larger one affords more trees and steps.

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.codes != UNLABELLED)

    @property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.fold != NEVER)

    def one_hot(self, rows: np.ndarray) -> sparse.csr_array:
        return _one_hot(self.codes[rows], self.n_classes)

    def affordable(self, cost: float, least: int, most: int) -> int:
        """How many trees or steps to take, if a small table can afford 1 / `cost` of them."""
        return int(np.clip(self.effort / cost, least, most))


class Voices(NamedTuple):
    method: np.ndarray  # (clusters, classes): probabilities
    forest: Forest
    extra_trees: Forest
    logistic: np.ndarray  # (columns + 1, classes): coefficients, then intercepts
    gaussians: np.ndarray  # (axes + 1, classes): likewise
    spreading: np.ndarray  # (landmarks, classes): each class's mass

    @classmethod
    def learn(cls, lesson: Lesson, rng: np.random.Generator) -> tuple[Self, list[np.ndarray]]:
        """The voices, and each one's probabilities for the tested rows, without their labels."""
        view, stand_ins = lesson.view, _stand_in_clusters(lesson)
        d = view.columns.shape[1]
        parts = (
            _cross_fit(lesson, _count_labels, stand_ins, lambda rows, table: rows @ table),
            _forest(lesson, DecisionTreeClassifier, min(d // 2, 3 * d**0.5), 1, rng),
            _forest(lesson, ExtraTreeClassifier, min(d // 2, 1.5 * d**0.5), 0.25, rng),
            _cross_fit(lesson, _logistic_regression, view.columns, _linear),
            _cross_fit(lesson, _gaussian_classes, view.position, _linear),
            _cross_fit(lesson, _spread_labels, view.links, _mass),
        )
        voices, held_out = zip(*parts, strict=True)
        return cls(*voices), list(held_out)

    def opinions(self, view: View, clusters: np.ndarray) -> list[np.ndarray]:
        """Each voice's class probabilities for each row."""
        n_classes = self.method.shape[1]
        return [
            self.method[clusters],
            tally(self.forest.votes(view.columns), n_classes),
            tally(self.extra_trees.votes(view.columns), n_classes),
            _linear(view.columns, self.logistic),
            _linear(view.position, self.gaussians),
            _mass(view.links, self.spreading),
        ]


def _cross_fit[Seen: (np.ndarray, sparse.csr_array)](
    lesson: Lesson,
    learn: Callable[[Lesson, np.ndarray], np.ndarray],
    seen: Seen,
    speak: Callable[[Seen, np.ndarray], np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """A voice learnt from all labels, and what it says of each fold when learnt from the others."""
    labelled, tested = lesson.labelled, lesson.tested
    held_out = np.empty((len(tested), lesson.n_classes))
    for number in np.unique(lesson.fold[tested]):
        hidden = lesson.fold[tested] == number
        voice = learn(lesson, labelled[lesson.fold[labelled] != number])
        held_out[hidden] = speak(seen[tested[hidden]], voice)
    return learn(lesson, labelled), held_out


def _count_labels(lesson: Lesson, rows: np.ndarray) -> np.ndarray:
    """The share of each class among a cluster's labels, with one more label spread evenly."""
    counts = (_one_hot(lesson.clusters[rows], lesson.n_clusters).T @ lesson.one_hot(rows)).toarray()
    return (counts + 1 / lesson.n_classes) / (counts.sum(axis=1, keepdims=True) + 1)


def _stand_in_clusters(lesson: Lesson) -> sparse.csr_array:
    """For each row, the clusters of the unlabelled rows around it, (rows, clusters).

    The method saw every label, and drew each labelled row into a cluster of its class. Tested
    there, its voice would always seem right. Labelled rows count only where there are no others.
    """
    links, say = lesson.view.links, np.where(lesson.codes == UNLABELLED, 1, 1e-3)
    around = links.T @ (_one_hot(lesson.clusters, lesson.n_clusters) * say[:, None])
    return sparse.csr_array(links @ (around / (around.sum(axis=1)[:, None] + 1e-300)))


def _forest(
    lesson: Lesson,
    kind: type[DecisionTreeClassifier],
    columns_tried: float,
    cost_of_try: float,
    rng: np.random.Generator,
) -> tuple[Forest, np.ndarray]:
    rows, tried = lesson.labelled, max(1, int(columns_tried))
    cost = len(rows) * (tried + 2) * (cost_of_try + lesson.n_classes / 100) / 1.5e6
    criterion = "gini"
    if lesson.n_classes > MANY_CLASSES:  # The best Gini splits would peel off one class at a time.
        kind, criterion = ExtraTreeClassifier, "entropy"
    forest, unseen = Forest.grow(
        lambda seed: kind(criterion=criterion, max_features=tried, random_state=seed),
        lesson.affordable(cost, LEAST_TREES, MOST_TREES),
        lesson.view.columns[rows],
        lesson.codes[rows],
        rng,
    )
    votes = forest.votes(lesson.view.columns[lesson.tested])
    return forest, tally(votes, lesson.n_classes, unseen[lesson.fold[rows] != NEVER])


def _logistic_regression(lesson: Lesson, rows: np.ndarray) -> np.ndarray:
    """With every class weighing the same. Unlike scikit-learn's, it may stop early in silence."""
    X, codes, K = lesson.view.columns[rows], lesson.codes[rows], lesson.n_classes
    weights, own = len(rows) / (K * np.bincount(codes)[codes]), (np.arange(len(rows)), codes)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, intercepts = flat[:-K].reshape(-1, K), flat[-K:]
        log_p = log_softmax(X @ slopes + intercepts, axis=1)
        error = np.exp(log_p)
        error[own] -= 1
        error *= weights[:, None]
        gradient = np.vstack([X.T @ error + RIDGE * slopes, error.sum(axis=0)])
        return RIDGE / 2 * (slopes**2).sum() - weights @ log_p[own], gradient.ravel()

    steps = lesson.affordable((len(rows) + 100) * (K + 5) * (1 + X.shape[1] / 200) / 1e7, 3, 60)
    start, options = np.zeros((X.shape[1] + 1) * K), {"maxiter": steps, "ftol": 1e-6}
    return minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x.reshape(-1, K)


def _gaussian_classes(lesson: Lesson, rows: np.ndarray) -> np.ndarray:
    """One Gaussian a class, with a shared covariance, fitted by EM to all rows."""
    X, given = lesson.view.position, lesson.one_hot(rows)
    others, weight = np.delete(X, rows, axis=0), max(1, LABELS_SHARE * len(X) / len(rows))
    given_sizes, given_sums = weight * given.sum(axis=0), weight * (given.T @ X[rows])
    scatter, sphere = weight * X[rows].T @ X[rows] + others.T @ others, np.eye(X.shape[1])

    def coefficients(means: np.ndarray, covariance: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        slopes = np.linalg.solve(covariance + 1e-6 * sphere, means.T)
        return np.vstack([slopes, np.log(sizes) - (means.T * slopes).sum(axis=0) / 2])

    means = given_sums / given_sizes[:, None]
    voice = coefficients(means, X.var(axis=0).mean() / 2 * sphere, np.ones(len(means)))
    for _ in range(lesson.affordable((len(others) + 1) * len(means) / 2e6, 1, 14)):
        shares = _linear(others, voice)
        sizes = given_sizes + shares.sum(axis=0)
        means = (given_sums + shares.T @ others) / sizes[:, None]
        covariance = (scatter - (means.T * sizes) @ means) / sizes.sum()
        covariance += SHRINKAGE * (covariance.diagonal().mean() * sphere - covariance)
        voice = coefficients(means, covariance, sizes)
    return voice / 2  # Real classes aren't Gaussian, so these odds are far too sure.


def _spread_labels(lesson: Lesson, rows: np.ndarray) -> np.ndarray:
    """Each class's labels spread along the graph, to a total mass of 1."""
    links = lesson.view.links
    mass = lesson.graph.spread((links[rows].T @ lesson.one_hot(rows)).toarray())
    return mass / (links.sum(axis=0) @ mass)


def _linear(X: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return softmax(X @ coefficients[:-1] + coefficients[-1], axis=1)


def _mass(links: sparse.csr_array, mass: np.ndarray) -> np.ndarray:
    found = links @ mass
    return found / found.sum(axis=1, keepdims=True)


def _one_hot(codes: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.eye_array(width, format="csr")[codes]
