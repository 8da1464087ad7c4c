"""What the four competitors share: their input, and what they report."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, gen_batches

from fewlabels.drafts import drafting
from fewlabels.errors import InputError
from fewlabels.memory import require_memory
from fewlabels.parameters import COUNT, SEED, Rule, check_parameters, optional
from fewlabels.validation import Rows, Training, validate_new, validate_training
from msaeclust.competitors.assignment import centre_costs
from msaeclust.competitors.constraints import Constraints, Pairs, check_pairs, close_constraints
from msaeclust.estimator.parameters import count_clusters

CHUNK_ROWS = 4096


class Clustering(NamedTuple):
    """The end of a run. `metric` holds the weight of each column in the distance to a centre."""

    labels: np.ndarray
    centres: np.ndarray
    n_iter: int
    converged: bool
    metric: np.ndarray | float = 1.0


class SupervisedByPairs(BaseEstimator, ABC):
    """An estimator that takes labels, pairs or both. A fit that fails changes nothing."""

    _rules: ClassVar[dict[str, Rule]] = {"max_iter": COUNT, "random_state": SEED}

    def fit(
        self,
        X: Rows,
        y: ArrayLike | None = None,
        *,
        must_link: Pairs = None,
        cannot_link: Pairs = None,
    ) -> Self:
        """Learn from `X`. `y` labels some rows; the links are pairs of row positions."""
        check_parameters(self.get_params(deep=False), self._rules)
        with drafting(self) as draft:
            training = validate_training(draft, X, y, self.unlabelled)
            must = check_pairs(must_link, len(training.X), "must_link")
            cannot = check_pairs(cannot_link, len(training.X), "cannot_link")
            draft._fit(training, must, cannot)
        return self

    @abstractmethod
    def _fit(self, training: Training, must: np.ndarray, cannot: np.ndarray) -> None:
        """Set the fitted attributes, from checked input."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Competitor(ClusterMixin, SupervisedByPairs):
    """A k-means that takes labels, pairs or both. After `fit`:

    - `labels_`, `cluster_centers_`, `classes_`;
    - `n_iter_`, and `converged_`, which is False if `max_iter` ended the run;
    - `violations_`: how many must-links and cannot-links `labels_` breaks.
    """

    _rules = SupervisedByPairs._rules | {"n_clusters": optional(COUNT)}

    def fit_predict(self, X: Rows, y: ArrayLike | None = None, **links: Pairs) -> np.ndarray:
        """Fit, and return each row's cluster. Unlike scikit-learn's own, it passes `y` on."""
        return self.fit(X, y, **links).labels_

    def predict(self, X: Rows) -> np.ndarray:
        """The nearest centre of each new row. New rows have no constraints."""
        X = validate_new(self, X)
        centres = self.cluster_centers_ - self._origin
        chunks = (self._in_space(X[rows]) for rows in gen_batches(len(X), CHUNK_ROWS))
        costs = (centre_costs(chunk - self._origin, centres, self._metric) for chunk in chunks)
        return np.concatenate([cost.argmin(axis=1) for cost in costs])

    def _fit(self, training: Training, must: np.ndarray, cannot: np.ndarray) -> None:
        X, self.classes_, codes = training
        n_clusters = count_clusters(self.n_clusters, len(self.classes_))
        if n_clusters > len(X):
            raise InputError(f"n_samples={len(X)} is too few rows for {n_clusters} clusters")
        constraints = close_constraints(codes, must, cannot)
        job = f"{type(self).__name__} with {n_clusters:,} clusters of {len(X):,} rows"
        needed = 8 * self._count_numbers(X, constraints, n_clusters)
        require_memory(needed, job, "Lower n_clusters, or use fewer rows or columns")
        self._learn_space(training, must, cannot)
        points = self._in_space(X)
        self._origin = points.mean(axis=0)  # centring keeps the sums of squares accurate
        rng = np.random.default_rng(self.random_state)
        result = self._cluster(points - self._origin, constraints, n_clusters, rng)
        self.labels_, self._metric = result.labels, result.metric
        self.cluster_centers_ = result.centres + self._origin
        self.n_iter_, self.converged_ = result.n_iter, result.converged
        self.violations_ = constraints.violations(result.labels)

    def _count_numbers(self, X: np.ndarray, constraints: Constraints, n_clusters: int) -> int:
        """How many a fit holds at once: copies of X and of the centres, and a few for each row."""
        n, d = X.shape
        return (3 * d + 30) * n + (4 * d + 3 * len(constraints.sizes)) * n_clusters

    def _learn_space(self, training: Training, must: np.ndarray, cannot: np.ndarray) -> None:
        """Choose the space to cluster in. Unless overridden, it is that of the columns."""

    def _in_space(self, X: np.ndarray) -> np.ndarray:
        """The rows in that space."""
        return X

    @abstractmethod
    def _cluster(
        self, X: np.ndarray, constraints: Constraints, n_clusters: int, rng: np.random.Generator
    ) -> Clustering:
        """Run the method on centred rows."""
