"""What the four competitors share: their input, and what they report."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabels.labels import encode_labels
from msaeclust.competitors.assignment import centre_costs
from msaeclust.competitors.constraints import Constraints, check_pairs, close_constraints
from msaeclust.estimator.parameters import count_clusters, is_amount, is_count

CHUNK_ROWS = 4096


class Clustering(NamedTuple):
    """The end of a run. `metric` holds the weight of each column in the distance to a centre."""

    labels: np.ndarray
    centres: np.ndarray
    n_iter: int
    converged: bool
    metric: np.ndarray | float = 1.0


class Competitor(ClusterMixin, BaseEstimator, ABC):
    """A k-means that takes labels, pairs or both. After `fit`:

    - `labels_`, `cluster_centers_`, `classes_`;
    - `n_iter_`, and `converged_`, which is False if `max_iter` ended the run;
    - `violations_`: how many must-links and cannot-links `labels_` breaks.
    """

    def fit(self, X: Any, y: Any = None, *, must_link: Any = None, cannot_link: Any = None) -> Self:
        """Cluster `X`. `y` labels some rows; the links are pairs of row positions."""
        check_count("max_iter", self.max_iter)
        n_rows = len(validate_data(self, X))
        classes, codes = encode_labels(y, n_rows, self.unlabelled)
        n_clusters = count_clusters(self.n_clusters, len(classes))
        check_count("n_clusters", n_clusters)
        if n_clusters > n_rows:
            raise ValueError(f"n_samples={n_rows} is too few rows for {n_clusters} clusters")
        links = {
            "must_link": check_pairs(must_link, n_rows, "must_link"),
            "cannot_link": check_pairs(cannot_link, n_rows, "cannot_link"),
        }
        constraints = close_constraints(codes, **links)
        self._learn_space(X, codes, links)
        points = self._in_space(X)
        self._origin = points.mean(axis=0)  # centring keeps the sums of squares accurate
        rng = np.random.default_rng(self.random_state)
        result = self._cluster(points - self._origin, constraints, n_clusters, rng)
        self.classes_, self.labels_, self._metric = classes, result.labels, result.metric
        self.cluster_centers_ = result.centres + self._origin
        self.n_iter_, self.converged_ = result.n_iter, result.converged
        self.violations_ = constraints.violations(result.labels)
        return self

    def fit_predict(self, X: Any, y: Any = None, **links: Any) -> np.ndarray:
        """Fit, and return each row's cluster. Unlike scikit-learn's own, it passes `y` on."""
        return self.fit(X, y, **links).labels_

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centre of each new row. New rows have no constraints."""
        check_is_fitted(self, "labels_")
        points, centres = self._in_space(X), self.cluster_centers_ - self._origin
        chunks = (points[rows] - self._origin for rows in gen_batches(len(points), CHUNK_ROWS))
        costs = (centre_costs(chunk, centres, self._metric) for chunk in chunks)
        return np.concatenate([cost.argmin(axis=1) for cost in costs])

    def _learn_space(self, X: Any, codes: np.ndarray, links: dict[str, Any]) -> None:
        """Choose the space to cluster in. Unless overridden, it is that of the columns."""

    def _in_space(self, X: Any) -> np.ndarray:
        """The rows in that space."""
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    @abstractmethod
    def _cluster(
        self, X: np.ndarray, constraints: Constraints, n_clusters: int, rng: np.random.Generator
    ) -> Clustering:
        """Run the method on centred rows."""


def check_count(name: str, value: Any) -> None:
    """Raise ValueError unless `value` is a whole number above zero."""
    if not is_count(value):
        raise ValueError(f"{name} must be a whole number above zero, not {value!r}")


def check_amount(name: str, value: Any, *, zero: bool = True) -> None:
    """Raise ValueError unless `value` is a finite number above zero, or zero if that is allowed."""
    if not is_amount(value) or not (value or zero):
        least = "zero or more" if zero else "above zero"
        raise ValueError(f"{name} must be a finite number, {least}, not {value!r}")
