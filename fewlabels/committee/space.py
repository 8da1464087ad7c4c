"""The three ways in which the voices see a row: by its columns, position and nearest landmarks."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances
from sklearn.utils.extmath import randomized_svd

from fewlabels.committee.preparation import WILD_GAP, Fences, indicators

MOST_AXES = 50
MOST_LANDMARKS = 1_000
ROWS_PER_LANDMARK, LEAST_ROWS_PER_LANDMARK = 4, 3
LINKS = 8
FARTHEST = 8.0  # in standard deviations


class View(NamedTuple):
    """Rows, as the voices see them."""

    columns: np.ndarray  # (n, d), scaled
    position: np.ndarray  # (n, axes), along the principal axes
    links: sparse.csr_array  # (n, landmarks): each row's weights, which sum to 1
    remoteness: np.ndarray  # (n,): the distance to the nearest landmark
    n_wild: np.ndarray  # (n,): cells far outside the fences, which the voices see at the fence


class Scaler(NamedTuple):
    """Measurements get drawn-in tails and unit spread. A category keeps its step of 1."""

    fences: Fences
    median: np.ndarray
    knee: np.ndarray  # Further than this from the median, a column turns logarithmic.
    scale: np.ndarray
    centre: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, fences: Fences) -> Self:
        unit = fences.unit(fences.clip(X))
        median, knee = np.median(unit, axis=0), np.ones(X.shape[1])
        scale = np.full(X.shape[1], np.arcsinh(1))
        for j in np.flatnonzero(~indicators(unit) & (np.ptp(unit, axis=0) > 0)):
            offsets = unit[:, j] - median[j]
            knee[j] = max(2 * np.median(np.abs(offsets[offsets != 0])), 1e-12)
            # The spread among rows that differ, so that a column of mostly zeros isn't blown up.
            shares = np.unique_counts(offsets).counts / len(X)
            scale[j] = np.arcsinh(offsets / knee[j]).std() / np.sqrt(1 - shares @ shares)
        uncentred = cls(fences, median, knee, scale, np.zeros(X.shape[1]))
        return uncentred._replace(centre=uncentred.apply(unit).mean(axis=0))

    def apply(self, unit: np.ndarray) -> np.ndarray:
        scaled = np.arcsinh((unit - self.median) / self.knee) / self.scale
        return np.clip(scaled, -FARTHEST, FARTHEST) - self.centre


class Space(NamedTuple):
    """Each landmark is the mean of three or more different rows, so that none gives a row away."""

    scaler: Scaler
    axes: np.ndarray  # (d, axes)
    landmarks: np.ndarray  # (landmarks, axes)
    bandwidth: float  # a squared distance

    @classmethod
    def of(cls, X: np.ndarray, fences: Fences, seed: int) -> Self:
        scaler = Scaler.of(X, fences)
        columns = scaler.apply(fences.unit(fences.clip(X)))
        axes = randomized_svd(columns, min(MOST_AXES, *X.shape), n_iter=3, random_state=seed)[2].T
        position = columns @ axes
        landmarks = _place_landmarks(position, seed)
        gaps = euclidean_distances(position[:: len(X) // 2_000 + 1], landmarks, squared=True)
        return cls(scaler, axes, landmarks, max(gaps.min(axis=1).mean() / 2, 1e-12))

    def view(self, X: np.ndarray) -> View:
        unit = self.scaler.fences.unit(X)
        wild = np.abs(unit - 0.5) > 0.5 + WILD_GAP
        unit[wild] = unit[wild] > 0
        columns = self.scaler.apply(unit)
        position = columns @ self.axes
        gaps = euclidean_distances(position, self.landmarks, squared=True)
        n_links = min(LINKS, len(self.landmarks))
        nearest = np.argpartition(gaps, n_links - 1, axis=1)[:, :n_links]
        gaps = np.take_along_axis(gaps, nearest, axis=1)
        least = gaps.min(axis=1)
        weights = np.exp((least[:, None] - gaps) / self.bandwidth)
        weights /= weights.sum(axis=1, keepdims=True)
        starts, shape = n_links * np.arange(len(X) + 1), (len(X), len(self.landmarks))
        links = sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape)
        off_axes = np.maximum((columns**2).sum(axis=1) - (position**2).sum(axis=1), 0)
        return View(columns, position, links, np.sqrt(least + off_axes), wild.sum(axis=1))


def _place_landmarks(position: np.ndarray, seed: int) -> np.ndarray:
    distinct = np.unique(position.round(6), axis=0)
    count = np.clip(len(distinct) // ROWS_PER_LANDMARK, 1, MOST_LANDMARKS)
    groups = KMeans(count, init="random", n_init=1, max_iter=5, random_state=seed).fit(distinct)
    sizes = np.bincount(groups.labels_, minlength=count)
    sums = np.zeros((count, distinct.shape[1]))
    np.add.at(sums, groups.labels_, distinct)
    kept = sizes >= min(LEAST_ROWS_PER_LANDMARK, int(sizes.max()))
    return sums[kept] / sizes[kept, None]
