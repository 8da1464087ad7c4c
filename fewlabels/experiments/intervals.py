"""What some independent draws say about a mean, or about a rate of success."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, stdtrit


class Estimate(NamedTuple):
    """A mean of `n` values and its interval. It formats like a float: f"{estimate:+.2f}"."""

    mean: float
    low: float
    high: float
    n: int
    counted: bool = False  # whether the values are successes and failures

    def __format__(self, spec: str) -> str:
        mean, low, high = (format(number, spec or ".3f") for number in self[:3])
        if self.counted and self.n:
            return f"{round(self.mean * self.n)} of {self.n} [{self.low:.2f}, {self.high:.2f}]"
        if self.n < 2:
            return f"{mean} (n = 1)" if self.n else "not measured"
        return f"{mean} [{low}, {high}] (n = {self.n})"

    def __str__(self) -> str:
        return format(self)


def mean_interval(values: ArrayLike, confidence: float = 0.95) -> Estimate:
    """Student's t interval, which is unbounded under two values. NaN is no value."""
    known = _known(values)
    n = len(known)
    mean = float(known.mean()) if n else np.nan
    if n < 2:
        return Estimate(mean, -np.inf, np.inf, n)
    reach = float(stdtrit(n - 1, (1 + confidence) / 2) * known.std(ddof=1) / np.sqrt(n))
    return Estimate(mean, mean - reach, mean + reach, n)


def rate_interval(successes: ArrayLike, confidence: float = 0.95) -> Estimate:
    """Clopper and Pearson's exact binomial interval, from ones and zeros. NaN is no value."""
    known = _known(successes)
    n, k, tail = len(known), int(known.sum()), (1 - confidence) / 2
    low = float(betaincinv(k, n - k + 1, tail)) if k else 0.0
    high = float(betaincinv(k + 1, n - k, 1 - tail)) if k < n else 1.0
    return Estimate(k / n if n else np.nan, low, high, n, counted=True)


def _known(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    return array[~np.isnan(array)]
