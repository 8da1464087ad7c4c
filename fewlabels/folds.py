"""Hide a part of the labels in turn."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from fewlabels.errors import InputError
from fewlabels.labels import UNLABELLED, Marker, encode_labels
from fewlabels.parameters import SEED, RandomState, check_parameters, one_seed, whole_from
from fewlabels.validation import Rows, refuse_misaligned

NEVER = -1


def deal_folds(codes: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """The fold in which each row's label is hidden, or `NEVER`. No fold hides a whole class."""
    sizes = np.bincount(codes[codes != UNLABELLED], minlength=1)
    rows = rng.permutation(np.flatnonzero(np.isin(codes, np.flatnonzero(sizes > 1))))
    rows = rows[np.argsort(codes[rows], kind="stable")]
    fold = np.full(len(codes), NEVER)
    fold[rows] = np.arange(len(rows)) % n_folds
    return fold


class LabelledKFold(BaseCrossValidator):
    """Stratified, shuffled folds of the labelled rows. The other rows always train.

    So does a class's only label. `unlabelled` has the meaning that it has in the estimators.
    """

    def __init__(
        self, n_splits: int = 5, *, unlabelled: Marker = "auto", random_state: RandomState = 0
    ) -> None:
        self.n_splits = n_splits
        self.unlabelled = unlabelled
        self.random_state = random_state
        rules = {"n_splits": whole_from(2, "a whole number of at least 2"), "random_state": SEED}
        check_parameters(vars(self), rules)

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return self.n_splits

    def _iter_test_masks(
        self, X: Rows, y: ArrayLike | None = None, groups: object = None
    ) -> Iterator[np.ndarray]:
        if y is None:
            raise InputError("LabelledKFold needs y, to tell which rows have a label")
        refuse_misaligned(X, y)
        codes = encode_labels(y, len(np.asarray(y, dtype=object)), self.unlabelled).codes
        fold = deal_folds(codes, self.n_splits, np.random.default_rng(one_seed(self.random_state)))
        if (n_hidden := (fold != NEVER).sum()) < self.n_splits:
            raise InputError(
                f"n_splits={self.n_splits} needs as many labels to hide, and y has {n_hidden} in "
                "classes with two or more"
            )
        return (fold == number for number in range(self.n_splits))
