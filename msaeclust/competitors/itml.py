"""Information-theoretic metric learning (Davis et al., ICML 2007), and k-means in its space."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.cluster import KMeans

from fewlabels.labels import UNLABELLED, Marker
from fewlabels.memory import require_memory
from fewlabels.parameters import AMOUNT, COUNT, POSITIVE, RandomState, Rule, optional
from fewlabels.validation import Rows, Training, validate_new
from msaeclust.competitors.base import Clustering, Competitor, SupervisedByPairs
from msaeclust.competitors.bregman import BATCH, Differences, learn_metric
from msaeclust.competitors.constraints import Constraints
from msaeclust.competitors.loops import compile_loop
from msaeclust.competitors.seeded import run_kmeans

PAIRS_PER_SQUARED_CLASS = 20
PERCENTILES = (5, 95)
BOUND_PAIRS = 10_000  # sampled to estimate the percentiles
BYTES_A_PAIR = 100  # its rows, sign, bound and place in the order, and two duals and slacks
LEARNER = Rule(
    lambda value: isinstance(value, BaseEstimator) and hasattr(value, "transform"), "an ITML"
)


def sample_pairs(n_rows: int, n_pairs: int, rng: np.random.Generator) -> np.ndarray:
    """Distinct pairs of distinct rows, at random; all of them if there are no more than asked."""
    total = n_rows * (n_rows - 1) // 2
    ranks = rng.choice(total, min(n_pairs, total), replace=False)
    before = np.arange(n_rows) * np.arange(-1, n_rows - 1) // 2  # the pairs among earlier rows
    later = np.searchsorted(before, ranks, side="right") - 1
    return np.column_stack([ranks - before[later], later])


def distance_bounds(X: np.ndarray, rng: np.random.Generator) -> tuple[float, float]:
    """u and l: the 5th and 95th percentiles of the squared distance between unequal rows."""
    distances = _squared_distances(X, sample_pairs(len(X), BOUND_PAIRS, rng))
    if not distances.any():
        return 1.0, 1.0
    near, far = np.percentile(distances[distances > 0], PERCENTILES)
    return float(near), float(far)


def moving_directions(X: np.ndarray, paired: np.ndarray) -> np.ndarray | None:
    """Orthonormal columns that span the paired rows' differences, or None for the whole space.

    Outside them A stays the identity.
    """
    if len(paired) > X.shape[1]:
        return None
    return np.linalg.qr((X[paired[1:]] - X[paired[:1]]).T).Q


@compile_loop()
def _squared_distances(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    distances = np.empty(len(pairs))
    for c, (first, second) in enumerate(pairs):
        total = 0.0
        for j in range(X.shape[1]):
            total += (X[first, j] - X[second, j]) ** 2
        distances[c] = total
    return distances


def _in_whole_space(matrix: np.ndarray, basis: np.ndarray | None) -> np.ndarray:
    """The matrix that acts as this one along `basis`, and as the identity elsewhere."""
    if basis is None:
        return matrix
    whole = basis @ (matrix - np.eye(len(matrix))) @ basis.T
    whole[np.diag_indices_from(whole)] += 1
    return whole


def _require_room(X: np.ndarray, n_labelled: int, n_pairs: int, n_links: int) -> None:
    n, d = X.shape
    possible = n_labelled * (n_labelled - 1) // 2
    n_pairs = min(n_pairs, possible)
    rank = min(n_labelled + 2 * n_links, d)
    sampling = 8 * min(possible, 20 * n_pairs) + 8 * n_pairs  # NumPy may shuffle all the ranks
    pairs = max(BYTES_A_PAIR * (n_pairs + n_links), sampling)
    matrices = 8 * (2 * d**2 + 4 * d * rank + (3 * BATCH + 2 * rank) * rank)
    projected = 8 * n * (d + rank) if rank < d else 0
    job = f"ITML on {n_pairs + n_links:,} pairs of {d:,} columns"
    require_memory(pairs + matrices + projected, job, "Lower n_pairs, or use fewer columns")


class ITML(OneToOneFeatureMixin, TransformerMixin, SupervisedByPairs):
    """A Mahalanobis metric that draws must-linked rows together and cannot-linked rows apart.

    It learns from all the links given, and from `n_pairs` random pairs of labelled rows: by
    default 20 c^2 for c classes. A larger `gamma` holds the pairs more firmly to their bounds.
    After `fit`: `metric_` (A), `bounds_`, `pairs_`, `similar_`, `n_iter_` and `converged_`.
    """

    _rules = SupervisedByPairs._rules | {
        "gamma": POSITIVE,
        "tol": AMOUNT,
        "n_pairs": optional(COUNT),
    }

    def __init__(
        self,
        *,
        gamma: float = 1.0,
        n_pairs: int | None = None,
        max_iter: int = 1000,
        tol: float = 1e-3,
        unlabelled: Marker = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.gamma = gamma
        self.n_pairs = n_pairs
        self.max_iter = max_iter
        self.tol = tol
        self.unlabelled = unlabelled
        self.random_state = random_state

    def _fit(self, training: Training, must: np.ndarray, cannot: np.ndarray) -> None:
        X, classes, codes = training
        rng = np.random.default_rng(self.random_state)
        labelled = np.flatnonzero(codes != UNLABELLED)
        n_pairs = self.n_pairs or PAIRS_PER_SQUARED_CLASS * len(classes) ** 2
        _require_room(X, len(labelled), n_pairs, len(must) + len(cannot))
        pairs = np.vstack([labelled[sample_pairs(len(labelled), n_pairs, rng)], must, cannot])
        alike = np.equal(*codes[pairs[: len(pairs) - len(must) - len(cannot)].T])
        similar = np.concatenate([alike, np.ones(len(must), bool), np.zeros(len(cannot), bool)])
        paired = np.flatnonzero(np.bincount(pairs.ravel()))
        basis = moving_directions(X, paired)
        points = X if basis is None else (X - X[paired[:1]].sum(axis=0)) @ basis
        # No metric moves equal rows.
        unequal = (_squared_distances(X, pairs) > 0) & (_squared_distances(points, pairs) > 0)
        self.pairs_ = pairs = pairs[unequal]
        self.similar_ = similar[unequal]

        self.bounds_ = distance_bounds(X, rng)
        signs, bounds = np.where(self.similar_, 1.0, -1.0), np.where(self.similar_, *self.bounds_)
        matrix, self.n_iter_, self.converged_ = learn_metric(
            Differences(points, pairs), signs, bounds, self.gamma, self.max_iter, self.tol, rng
        )
        values, vectors = np.linalg.eigh(matrix)
        root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
        self.metric_, self._root = (_in_whole_space(part, basis) for part in (matrix, root))

    def transform(self, X: Rows) -> np.ndarray:
        """X A^(1/2), in which Euclidean distance is the learnt one."""
        return validate_new(self, X) @ self._root


class ITMLKMeans(OneToOneFeatureMixin, TransformerMixin, Competitor):
    """The best of `n_init` runs of k-means in the space that ITML learns, `itml_`.

    `n_clusters=None` is the number of classes seen, or 8 if under two. `itml` is an `ITML` with
    other settings; wrap a fitted one in scikit-learn's `FrozenEstimator` to reuse its metric.
    `cluster_centers_` are in the learnt space, and `converged_` covers both stages.
    """

    _rules = Competitor._rules | {"n_init": COUNT, "itml": optional(LEARNER)}

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        itml: BaseEstimator | None = None,
        n_init: int = 10,
        max_iter: int = 300,
        unlabelled: Marker = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.itml = itml
        self.n_init = n_init
        self.max_iter = max_iter
        self.unlabelled = unlabelled
        self.random_state = random_state

    def transform(self, X: Rows) -> np.ndarray:
        """The rows in the learnt space."""
        return self._in_space(validate_new(self, X))

    def _learn_space(self, training: Training, must: np.ndarray, cannot: np.ndarray) -> None:
        X, _, codes = training
        itml = ITML(random_state=self.random_state) if self.itml is None else clone(self.itml)
        # NaN means "no label" whatever the learner's own `unlabelled` is.
        y = np.where(codes == UNLABELLED, np.nan, codes)
        self.itml_ = itml.fit(self._named(X), y, must_link=must, cannot_link=cannot)

    def _in_space(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(self.itml_.transform(self._named(X)))

    def _named(self, X: np.ndarray) -> np.ndarray | pd.DataFrame:
        """The rows under the columns' names, if they had any, as a frozen `itml` expects them."""
        names = getattr(self, "feature_names_in_", None)
        return X if names is None else pd.DataFrame(X, columns=names, copy=False)

    def _cluster(
        self, X: np.ndarray, constraints: Constraints, n_clusters: int, rng: np.random.Generator
    ) -> Clustering:
        seed = int(rng.integers(2**32))
        kmeans = KMeans(
            n_clusters, n_init=self.n_init, max_iter=self.max_iter, copy_x=False, random_state=seed
        )
        result = run_kmeans(X, kmeans)
        return result._replace(converged=result.converged and self.itml_.converged_)
