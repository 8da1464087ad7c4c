"""Keep a wild value from setting a column's scale, and a category from outweighing the rest."""

from typing import NamedTuple, Self

import numpy as np

from fewlabels.labels import UNLABELLED

WILD_GAP = 2.0  # A wild value lies this many times the other values' range beyond them.
FEW_VALUES, WILD_GAP_AMONG_FEW = 8, 10.0  # Codes and ratings leave wide gaps by nature.
MOST_WILD = 0.1  # the share of a column that can be wild, at each end
STRAYS, STRAY_SHARE = 5, 0.02  # More different values than both of these are a group of their own.
LEAST_WEIGHT = 0.1


class Fences(NamedTuple):
    """Each column's lowest and highest value, wild ones apart."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, codes: np.ndarray) -> Self:
        ends = []
        for column in X.T:
            values, counts = np.unique(column, return_counts=True)
            lowest = -_highest_tame(-column, codes, -values[::-1], counts[::-1])
            ends.append((lowest, _highest_tame(column, codes, values, counts)))
        return cls(*np.array(ends).T)

    def clip(self, X: np.ndarray) -> np.ndarray:
        return np.clip(X, self.low, self.high)

    def unit(self, X: np.ndarray) -> np.ndarray:
        """Columns with the fences at 0 and 1. A constant column becomes zero."""
        half_span = self.high / 2 - self.low / 2  # Halves can't overflow.
        with np.errstate(over="ignore"):
            unit = (X / 2 - self.low / 2) / np.where(half_span > 0, half_span, np.inf)
        return np.clip(unit, -1e6, 1e6, out=unit)


def _highest_tame(
    column: np.ndarray, codes: np.ndarray, values: np.ndarray, counts: np.ndarray
) -> float:
    """Of a column's sorted distinct `values`, the one below the first wide gap in the upper tail.

    A gap with most of a class's labels above it is what sets that class apart, and doesn't count.
    """
    rank, n_rows, n_below = np.arange(1, len(values) - 1), counts.sum(), np.cumsum(counts)
    rank = rank[n_rows - n_below[rank] <= max(MOST_WILD * n_rows, 1)]
    rank = rank[len(values) - 1 - rank <= max(STRAYS, STRAY_SHARE * n_rows)]
    # The range of the others starts above the lower tail, which may be wild too.
    if len(values) < FEW_VALUES:
        gap, start = WILD_GAP_AMONG_FEW, np.searchsorted(n_below, MOST_WILD * n_rows)
    else:
        gap, start = WILD_GAP, int(MOST_WILD * len(values) + 1)
        rank = rank[rank >= 0.75 * len(values)]
    halves = values / 2
    others = halves[rank] - halves[np.minimum(start, rank - 1)]
    wide = rank[(halves[rank + 1] - halves[rank]) / gap > others]
    labelled = codes != UNLABELLED
    for below_gap in values[wide]:
        above = np.bincount(codes[labelled], column[labelled] > below_gap)
        if (2 * above <= np.bincount(codes[labelled])).all():
            return below_gap
    return values[-1]


def indicators(unit: np.ndarray) -> np.ndarray:
    """Which columns have just two values, as those of an encoded category do."""
    return ((unit == 0) | (unit == 1)).all(axis=0) & unit.any(axis=0)


def column_weights(X: np.ndarray, fences: Fences) -> np.ndarray:
    """The range to give each column, for a method that would scale them all to [0, 1].

    That would make a category's step from 0 to 1 about five of a measurement's standard
    deviations, and the clusters would follow it. Here the step is half of one.
    """
    unit = fences.unit(X)
    is_indicator, spread = indicators(unit), unit.std(axis=0)
    measured = spread[~is_indicator & (spread > 0)]
    step = max(np.median(measured) / 2, LEAST_WEIGHT) if len(measured) else 1.0
    return np.where(is_indicator, step, 1.0)
