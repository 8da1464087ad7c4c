"""Draws of labelled rows, and the mean of a score over such draws."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from fewlabels.labels import UNLABELLED


def draw_labels(y: Any, per_class: int, seed: int = 0) -> np.ndarray:
    """The class codes of `per_class` random rows of each class, and -1 for the other rows.

    Under one seed a larger draw contains the smaller ones, so label counts compare in pairs.
    """
    classes, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if not 0 <= per_class <= sizes.min():
        raise ValueError(
            f"can't draw {per_class} rows a class: {classes[sizes.argmin()]} has {sizes.min()}"
        )
    # Unlike a Generator's, this stream is the same in every release of NumPy.
    order = np.random.RandomState(seed).permutation(len(codes))
    drawn = np.full(len(codes), UNLABELLED)
    for code in range(len(classes)):
        drawn[order[codes[order] == code][:per_class]] = code
    return drawn


class Estimate(NamedTuple):
    """A mean of `n` values and its 95% interval. It formats like a float: f"{estimate:+.2f}"."""

    mean: float
    low: float
    high: float
    n: int

    def __format__(self, spec: str) -> str:
        mean, low, high = (format(number, spec or ".3f") for number in self[:3])
        if self.n < 2:
            return f"{mean} (n = 1)" if self.n else "not measured"
        return f"{mean} [{low}, {high}] (n = {self.n})"

    def __str__(self) -> str:
        return format(self)


def mean_interval(values: Any) -> Estimate:
    """The mean of independent values and Student's t interval, which is unbounded under two."""
    values = np.asarray(values, dtype=float)
    n = len(values)
    mean = float(values.mean()) if n else np.nan
    if n < 2:
        return Estimate(mean, -np.inf, np.inf, n)
    margin = float(stdtrit(n - 1, 0.975) * values.std(ddof=1) / np.sqrt(n))
    return Estimate(mean, mean - margin, mean + margin, n)
