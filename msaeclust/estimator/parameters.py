"""The values that each parameter of `MSAEClust` may take. The competitors share some rules."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

type Rule = tuple[Callable[[Any], bool], str]
CLUSTERS_WITHOUT_CLASSES = 8  # as in KMeans


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def is_count(value: Any) -> bool:
    return _is_whole(value) and value >= 1


def is_amount(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < math.inf


def _are_widths(value: Any) -> bool:
    pairs = np.asarray(value, dtype=object)
    return pairs.shape[1:] == (2,) and pairs.size > 0 and all(map(is_count, pairs.flat))


def _is_seed(value: Any) -> bool:
    generators = np.random.RandomState | np.random.Generator
    return (_is_whole(value) and value >= 0) or isinstance(value, generators)


def _is_clusterer(value: Any) -> bool:
    methods = hasattr(value, "fit") and hasattr(value, "get_params")
    partitions = hasattr(value, "predict") or hasattr(value, "fit_predict")
    return methods and partitions and not isinstance(value, type)


def _one_of(*choices: str) -> Rule:
    text = " or ".join(map(repr, choices))
    return lambda value: isinstance(value, str) and value in choices, text


def _optional(test: Callable[[Any], bool], text: str) -> Rule:
    return lambda value: value is None or test(value), f"{text}, or None"


COUNT: Rule = (is_count, "a whole number of at least 1")
AMOUNT: Rule = (is_amount, "a finite number of at least 0")
SWITCH: Rule = (lambda value: isinstance(value, bool | np.bool_), "True or False")
RULES: dict[str, Rule] = {
    "n_clusters": _optional(*COUNT),
    "ensemble_size": COUNT,
    "epochs": COUNT,
    "batch_size": COUNT,
    "supervised_batch_size": COUNT,
    "learning_rate": (lambda value: is_amount(value) and value > 0, "a finite number above 0"),
    "decay": AMOUNT,
    "classification_weight": AMOUNT,
    "reconstruction": _one_of("sum", "mean"),
    "bottleneck_floor": SWITCH,
    "widths": _optional(_are_widths, "a list of (first layer, bottleneck) sizes"),
    "engine": _one_of("compiled", "fit"),
    "clusterer": _optional(_is_clusterer, "a scikit-learn estimator that clusters or predicts"),
    "n_jobs": _optional(lambda value: _is_whole(value) and value != 0, "a whole number but 0"),
    "progress": SWITCH,
    "random_state": _optional(_is_seed, "a whole number of at least 0, a NumPy generator"),
}


def check_parameters(parameters: Mapping[str, Any]) -> None:
    """Raise ValueError for the first parameter that breaks its rule."""
    for name, (test, text) in RULES.items():
        if not test(parameters[name]):
            raise ValueError(f"{name} must be {text}, not {parameters[name]!r}")


def count_clusters(n_clusters: int | None, n_classes: int) -> int:
    """The k that `n_clusters` stands for. None is one a class, where there are at least two."""
    if n_clusters is not None:
        return n_clusters
    return n_classes if n_classes > 1 else CLUSTERS_WITHOUT_CLASSES


def one_seed(random_state: Any) -> int:
    """The seed of a whole fit. None takes fresh entropy, and leaves NumPy's global state alone."""
    return int(np.random.default_rng(random_state).integers(2**32))
