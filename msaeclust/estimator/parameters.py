"""The values that each parameter of `MSAEClust` may take."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fewlabels.errors import InputError
from fewlabels.parameters import (
    AMOUNT,
    COUNT,
    N_JOBS,
    POSITIVE,
    SEED,
    SWITCH,
    Rule,
    one_of,
    optional,
)
from msaeclust.activations import ACTIVATIONS

type Activation = str | Callable[..., object]
CLUSTERS_WITHOUT_CLASSES = 8  # as in KMeans


def count_clusters(n_clusters: int | None, n_classes: int) -> int:
    """The k that `n_clusters` stands for. None is one a class, where there are at least two."""
    if n_clusters is not None:
        return n_clusters
    return n_classes if n_classes > 1 else CLUSTERS_WITHOUT_CLASSES


def column_ranges(X: np.ndarray, weights: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The values that each column's scaling takes to 0 and to 1."""
    low, high = X.min(axis=0), X.max(axis=0)
    if weights is None:
        return low, high
    shares = np.asarray(weights)
    numbers = shares.shape == low.shape and shares.dtype.kind in "iuf"
    if not (numbers and np.all((shares > 0) & (shares <= 1))):
        raise InputError(f"column_weights must be {len(low)} numbers in (0, 1], one a column")
    stretch = 1 / shares - 1
    return low, high + (high * stretch - low * stretch)  # exact where the weight is 1


def activation_name(activation: object) -> str:
    """The name itself, or that of a function of `keras.activations`; otherwise ""."""
    if isinstance(activation, str):
        return activation
    is_of_keras = getattr(activation, "__module__", "").startswith("keras.")
    return getattr(activation, "__name__", "") if is_of_keras else ""


def _list_of(allows: Callable[[object], bool]) -> Callable[[object], bool]:
    def allows_each(value: object) -> bool:
        items = value.tolist() if isinstance(value, np.ndarray) else value
        return isinstance(items, Sequence) and len(items) > 0 and all(map(allows, items))

    return allows_each


def _is_clusterer(value: object) -> bool:
    methods = hasattr(value, "fit") and hasattr(value, "get_params")
    partitions = hasattr(value, "predict") or hasattr(value, "fit_predict")
    return methods and partitions and not isinstance(value, type)


RULES = {
    "n_clusters": optional(COUNT),
    "ensemble_size": COUNT,
    "epochs": COUNT,
    "batch_size": COUNT,
    "supervised_batch_size": COUNT,
    "learning_rate": POSITIVE,
    "decay": AMOUNT,
    "classification_weight": AMOUNT,
    "reconstruction": one_of("sum", "mean"),
    "bottleneck_floor": SWITCH,
    "widths": optional(
        Rule(_list_of(_list_of(COUNT.allows)), "a list of encoders' sizes, such as [(32, 16, 8)]")
    ),
    "activation": Rule(
        lambda value: activation_name(value) in ACTIVATIONS,
        f"one of Keras's ({', '.join(sorted(ACTIVATIONS))})",
    ),
    "engine": one_of("compiled", "fit"),
    "clusterer": optional(
        Rule(_is_clusterer, "a scikit-learn estimator that clusters or predicts")
    ),
    "n_jobs": N_JOBS,
    "progress": SWITCH,
    "random_state": SEED,
}
