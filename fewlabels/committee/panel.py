"""All that the committee learns, as arrays, and its verdict on rows."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from sklearn.utils import gen_batches

from fewlabels.assignment import Assignment
from fewlabels.committee.flags import Lookout
from fewlabels.committee.graph import Graph
from fewlabels.committee.preparation import Fences
from fewlabels.committee.space import Space, View
from fewlabels.committee.voices import Lesson, Voices
from fewlabels.committee.weighing import Accuracy, Pool, expect_accuracy
from fewlabels.folds import NEVER, deal_folds
from fewlabels.labels import UNLABELLED

FOLDS = 5
SMALL_TABLE = 5_000  # rows, and the most unlabelled ones that the voices learn from
MOST_LABELS, MOST_TESTED = 50_000, 1_000
SAMPLE_CELLS, BLOCK_CELLS, TESTED_CELLS = 20_000_000, 2_000_000, 300_000


class Evidence(NamedTuple):
    """A table, its labels, and what the fitted method says of each row without its label."""

    X: np.ndarray
    fences: Fences
    codes: np.ndarray
    own: Assignment
    n_clusters: int


class Vote(NamedTuple):
    voices: Voices
    pool: Pool
    accuracy: Accuracy

    def proba(self, view: View, clusters: np.ndarray) -> np.ndarray:
        return self.pool.combine(self.voices.opinions(view, clusters))


class Verdict(NamedTuple):
    """An `Assignment`, each row's flag, and its class's lead over the runner-up."""

    cluster: np.ndarray
    class_code: np.ndarray
    confidence: np.ndarray
    flag: np.ndarray
    margin: np.ndarray


class Panel(NamedTuple):
    """It holds no row of the table. Without a vote, the classes are the method's own."""

    space: Space
    lookout: Lookout
    n_classes: int
    vote: Vote | None

    @classmethod
    def learn(cls, evidence: Evidence, with_vote: bool, seed: int) -> Self:
        X, fences, codes, own, n_clusters = evidence
        rng, n_classes = np.random.default_rng(seed), int(codes.max()) + 1
        rows = _sample(codes, SAMPLE_CELLS // max(X.shape[1], n_classes), rng)
        effort, sample, codes = max(1, len(X) / SMALL_TABLE), X[rows], codes[rows]
        space = Space.of(sample, fences, seed)
        view = space.view(sample)
        graph, labelled = Graph.of(view.links), codes != UNLABELLED
        known = np.where(labelled, codes, own.class_code[rows])
        vote, proba = None, (known[:, None] == np.arange(n_classes)).astype(float)
        if with_vote and n_classes > 1:
            fold, clusters = _folds(codes, rng), own.cluster[rows]
            lesson = Lesson(view, clusters, codes, fold, n_clusters, n_classes, graph, effort)
            vote, proba[~labelled] = _hold_vote(lesson, rng)
        return cls(space, Lookout.of(view, graph, labelled, proba), n_classes, vote)

    @property
    def fences(self) -> Fences:
        return self.space.scaler.fences

    def judge(self, X: np.ndarray, own: Assignment) -> Verdict:
        """The verdict on rows, given what the method says of them."""
        parts = []
        for rows, view in self._blocks(X):
            flag, trust = self.lookout.inspect(view)
            cluster, code, confidence = (column[rows] for column in own)
            margin = confidence * trust
            if self.vote:
                proba = self.vote.proba(view, cluster)
                runner_up, confidence = np.partition(proba, -2)[:, -2:].T
                code, margin = proba.argmax(axis=1), confidence - runner_up
            parts.append((cluster, code, self._doubted(confidence, trust), flag, margin))
        return Verdict(*map(np.concatenate, zip(*parts, strict=True)))

    def proba(self, X: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """The probabilities of the classes, if there is a vote or nothing to vote on."""
        proba = np.ones((len(X), self.n_classes))
        if self.vote:
            for rows, view in self._blocks(X):
                trust = self.lookout.inspect(view)[1][:, None]
                proba[rows] = self._doubted(self.vote.proba(view, clusters[rows]), trust)
        return proba

    def _blocks(self, X: np.ndarray) -> Iterator[tuple[slice, View]]:
        width = max(X.shape[1], len(self.space.landmarks), self.n_classes, 500)
        for rows in gen_batches(len(X), max(BLOCK_CELLS // width, 1)):
            yield rows, self.space.view(X[rows])

    def _doubted(self, proba: np.ndarray, trust: np.ndarray) -> np.ndarray:
        """Drawn towards an even guess or, where there is only one class, towards zero."""
        even = 1 / self.n_classes if self.n_classes > 1 else 0
        return np.where(trust < 1, even + trust * (proba - even), proba)


def _sample(codes: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Random labelled and unlabelled rows. Every class keeps a few labels."""
    order = rng.permutation(len(codes))
    labelled, others = order[codes[order] != UNLABELLED], order[codes[order] == UNLABELLED]
    by_class = labelled[np.argsort(codes[labelled], kind="stable")]
    place = np.arange(len(by_class)) - np.searchsorted(codes[by_class], codes[by_class])
    labelled, others = labelled[: min(most, MOST_LABELS)], others[: min(most, SMALL_TABLE)]
    return np.unique(np.concatenate([by_class[place < FOLDS], labelled, others]))


def _folds(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With many labels, the first folds are test enough."""
    fold = deal_folds(codes, FOLDS, rng)
    tested = rng.permutation(np.flatnonzero(fold != NEVER))
    most = min(MOST_TESTED, TESTED_CELLS // (codes.max() + 1))
    fold[tested[np.argsort(fold[tested], kind="stable")][most:]] = NEVER
    return fold


def _hold_vote(lesson: Lesson, rng: np.random.Generator) -> tuple[Vote, np.ndarray]:
    """The vote, and the class probabilities of the lesson's unlabelled rows."""
    voices, held_out = Voices.learn(lesson, rng)
    truth, n_labels = lesson.codes[lesson.tested], np.bincount(lesson.codes[lesson.labelled])
    others = np.flatnonzero(lesson.codes == UNLABELLED)
    view = View(*(part[others] for part in lesson.view))
    opinions = voices.opinions(view, lesson.clusters[others])
    pool = Pool.weigh(held_out, truth, n_labels)
    pool = pool.shifted(pool.combine(opinions), n_labels)
    proba = pool.combine(opinions)
    return Vote(voices, pool, expect_accuracy(pool.combine(held_out), truth, proba)), proba
