"""k-means on the stacked embedding: the best of ten starts, which run side by side.

The embedding has thousands of columns, so a lone start waits on memory. Ten share each pass over
it, as one matrix product. Each takes the steps of scikit-learn's `KMeans` with the same seed,
except that a cluster that empties keeps its centre.
"""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

KMEANS_STARTS = 10  # scikit-learn's default in 2018
MAX_STEPS = 300
TOLERANCE = 1e-4  # of the centres' squared shift, in mean variances of a column
BLOCK_ROWS = 1024  # fixed, so that rounding doesn't depend on the number of threads


def best_kmeans(embedding: np.ndarray, n_clusters: int, seed: int, n_threads: int = 1) -> KMeans:
    """The start with the least inertia. scikit-learn finishes it, and fills any empty cluster."""
    seeds = np.random.SeedSequence(seed).generate_state(KMEANS_STARTS).tolist()
    with threadpool_limits(1):
        centres, inertias = run_starts(embedding, n_clusters, seeds, n_threads)
        return KMeans(n_clusters, init=centres[inertias.argmin()], n_init=1).fit(embedding)


def run_starts(
    X: np.ndarray, n_clusters: int, seeds: list[int], n_threads: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The centres (starts x clusters x columns) that each seed leads to, and their inertias."""
    mean = X.mean(axis=0)
    with ThreadPoolExecutor(n_threads) as threads:
        rows = Rows(X - mean, threads)  # centred, since float32 loses small differences of squares
        centres = _lloyd(rows, _kmeans_plus_plus(rows, n_clusters, seeds))
        nearest = rows.measure(centres, lambda distances: distances.min(axis=-1))
    return centres + mean, nearest.sum(axis=0, dtype=np.float64) + rows.norms.sum(dtype=np.float64)


class Rows:
    """The rows of X, and the threads that measure blocks of them against points."""

    def __init__(self, X: np.ndarray, threads: Executor) -> None:
        self.X, self.threads = X, threads
        self.norms = np.einsum("nd,nd->n", X, X)

    def measure(self, points: np.ndarray, keep: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`keep` of |x - p|^2 - |x|^2, which is rows x starts x each start's points."""
        flat = points.reshape(-1, points.shape[-1])
        doubled, norms = -2 * flat.T, np.einsum("pd,pd->p", flat, flat)

        def block(first: int) -> np.ndarray:
            distances = self.X[first : first + BLOCK_ROWS] @ doubled
            distances += norms
            return keep(distances.reshape(-1, *points.shape[:2]))

        return np.concatenate(list(self.threads.map(block, range(0, len(self.X), BLOCK_ROWS))))


def _kmeans_plus_plus(rows: Rows, n_clusters: int, seeds: list[int]) -> np.ndarray:
    """Arthur & Vassilvitskii's seeding, greedy: each centre is the best of a few sampled rows."""
    generators = [np.random.RandomState(seed) for seed in seeds]
    starts, chosen = np.arange(len(seeds)), []
    nearest = np.full((len(rows.X), len(seeds)), np.inf, dtype=rows.X.dtype)
    odds, n_tries = np.ones_like(nearest), 1
    for _ in range(n_clusters):
        totals = np.cumsum(odds.T, axis=1, dtype=np.float64)
        tries = np.array(
            [
                total.searchsorted(total[-1] * generator.random_sample(n_tries))
                for total, generator in zip(totals, generators, strict=True)
            ]
        )
        distances = rows.measure(rows.X[tries], lambda distances: distances)
        distances += rows.norms[:, None, None]
        distances.clip(0, nearest[:, :, None], out=distances)
        best = distances.sum(axis=0, dtype=np.float64).argmin(axis=1)
        chosen.append(tries[starts, best])
        odds = nearest = distances[:, starts, best]
        n_tries = 2 + int(np.log(n_clusters))
    return rows.X[np.transpose(chosen)]


def _lloyd(rows: Rows, centres: np.ndarray) -> np.ndarray:
    """Lloyd's steps, until each start settles. Only the rows that move change a cluster's sum."""
    n_starts, n_clusters, _ = centres.shape
    tolerance = TOLERANCE * rows.norms.sum(dtype=np.float64) / rows.X.size
    clusters = np.full((n_starts, len(rows.X)), n_clusters)  # one more, which all rows leave
    sums = np.zeros(centres.shape)
    moving = list(range(n_starts))

    def step(start: int, new: np.ndarray) -> bool:
        moved = np.flatnonzero(new != clusters[start])
        signs = np.repeat(np.array([1, -1], dtype=rows.X.dtype), len(moved))
        places = (np.r_[new[moved], clusters[start, moved]], np.tile(moved, 2))
        sums[start] += (csr_array((signs, places), (n_clusters + 1, len(new))) @ rows.X)[:-1]
        clusters[start], before = new, centres[start].copy()
        sizes = np.bincount(new, minlength=n_clusters)[:, None]
        np.divide(sums[start], sizes, out=centres[start], where=sizes > 0)
        return bool(np.square(centres[start] - before).sum() > tolerance)

    for _ in range(MAX_STEPS):
        nearest = rows.measure(centres[moving], lambda distances: distances.argmin(axis=-1))
        shifted = list(rows.threads.map(step, moving, nearest.T))
        moving = [start for start, on in zip(moving, shifted, strict=True) if on]
        if not moving:
            break
    return centres
