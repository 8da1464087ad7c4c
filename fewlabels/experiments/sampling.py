"""Draws of labelled rows, and the score of a clustering."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import normalized_mutual_info_score

from fewlabels.errors import InputError
from fewlabels.labels import UNLABELLED


def draw_labels(y: ArrayLike, per_class: int, seed: int = 0) -> np.ndarray:
    """The class codes of `per_class` random rows of each class, and -1 for the other rows.

    Under one seed a larger draw contains the smaller ones, so label counts compare in pairs.
    """
    classes, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if not 0 <= per_class <= sizes.min():
        raise InputError(
            f"can't draw {per_class} rows a class: {classes[sizes.argmin()]} has {sizes.min()}"
        )
    # Unlike a Generator's, this stream is the same in every release of NumPy.
    order = np.random.RandomState(seed).permutation(len(codes))
    drawn = np.full(len(codes), UNLABELLED)
    for code in range(len(classes)):
        drawn[order[codes[order] == code][:per_class]] = code
    return drawn


def nmi(truth: ArrayLike, clusters: ArrayLike) -> float:
    """NMI as Strehl and Ghosh define it. scikit-learn's default mean is now the arithmetic one."""
    return float(normalized_mutual_info_score(truth, clusters, average_method="geometric"))
