"""Forests that are plain arrays once grown, and that know their held-out votes."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from fewlabels.folds import deal_folds

PARTS = 4  # Each tree leaves out one of this many parts of the labels.
LEAF = -1


class Forest(NamedTuple):
    """The nodes of all trees, depth first, so that a node's left child is the next node."""

    roots: np.ndarray
    column: np.ndarray  # or LEAF
    threshold: np.ndarray
    right: np.ndarray  # the right child or, in a leaf, the class

    @classmethod
    def grow(
        cls,
        new_tree: Callable[[int], DecisionTreeClassifier],
        n_trees: int,
        X: np.ndarray,
        codes: np.ndarray,
        rng: np.random.Generator,
    ) -> tuple[Self, np.ndarray]:
        """A forest, and which of its trees did not see which rows, (rows, trees)."""
        X = X.astype(np.float32)
        trees, unseen, start = [], [], 0
        for _ in range(n_trees // PARTS):
            fold = deal_folds(codes, PARTS, rng)
            for part in range(PARTS):
                rows = rng.permutation(np.flatnonzero(fold != part))
                trees.append(
                    _nodes(new_tree(int(rng.integers(2**32))), X[rows], codes[rows], start)
                )
                start += len(trees[-1][1])
                unseen.append(fold == part)
        return cls(*map(np.concatenate, zip(*trees, strict=True))), np.transpose(unseen)

    def votes(self, X: np.ndarray) -> np.ndarray:
        """Each tree's class for each row, (rows, trees)."""
        cells, n_trees = X.astype(np.float32).ravel(), len(self.roots)
        votes = np.empty(len(X) * n_trees, dtype=int)
        walker, node = np.arange(len(votes)), np.tile(self.roots, len(X))
        row_start = walker // n_trees * X.shape[1]
        while len(walker):
            column, right = self.column[node], self.right[node]
            if (ended := column == LEAF).any():
                votes[walker[ended]] = right[ended]
                going = np.flatnonzero(~ended)
                walker, node, row_start, column, right = (
                    array[going] for array in (walker, node, row_start, column, right)
                )
            left = cells[row_start + column] <= self.threshold[node]
            # A walker only moves on, so even a damaged model file can't make this loop endless.
            node = np.where(left, node + 1, np.maximum(right, node + 1))
        return votes.reshape(len(X), n_trees)


def tally(votes: np.ndarray, n_classes: int, counted: np.ndarray | None = None) -> np.ndarray:
    """Each class's share of a row's votes, or of those that are `counted`."""
    cell = (n_classes * np.arange(len(votes))[:, None] + votes).ravel()
    weights = None if counted is None else counted.ravel()
    totals = np.bincount(cell, weights, len(votes) * n_classes).reshape(len(votes), n_classes)
    return totals / totals.sum(axis=1, keepdims=True)


def _nodes(
    learner: DecisionTreeClassifier, X: np.ndarray, codes: np.ndarray, start: int
) -> tuple[np.ndarray, ...]:
    """One tree's share of a Forest's arrays, numbered from `start`."""
    if len(codes) < 2 * (
        codes.max() + 1
    ):  # scikit-learn would warn that this looks like regression.
        X, codes = np.tile(X, (2, 1)), np.tile(codes, 2)
    with config_context(skip_parameter_validation=True):
        tree = learner.fit(X, codes, check_input=False).tree_
    right = (start + tree.children_right).astype(np.int32)
    right[tree.apply(X)] = codes  # Where equal rows disagree, the last of the shuffled rows wins.
    column = np.maximum(tree.feature, LEAF).astype(np.int32)
    return np.array([start]), column, tree.threshold.astype(np.float32), right
