"""The synthetic sets of Section 3, and two more that come with the authors' program.

Each generator returns the rows and their true classes, 0 or 1. The report gives no parameters:
Cake and Gauss follow its text, and the others follow measurements of the authors' files.
"""

from collections.abc import Callable

import numpy as np

type Sample = tuple[np.ndarray, np.ndarray]


def cake(n_rows: int = 1000, seed: int = 0, slices: int = 4) -> Sample:
    """A uniform disc, in equal slices of alternating classes (Fig. 2-4)."""
    X = _annulus(n_rows, 0, 1, np.random.default_rng(seed))
    turns = np.arctan2(X[:, 1], X[:, 0]) / (2 * np.pi)
    return X, 1 - np.floor(turns * slices).astype(int) % 2


def gauss(n_rows: int = 600, seed: int = 0) -> Sample:
    """Five Gaussians; the line between the classes halves the topmost (Fig. 5-7)."""
    means = np.array([[-9.0, -6.0], [-4.0, -4.5], [0.0, 8.0], [4.0, 3.5], [7.0, -1.5]])
    roots = np.array(
        [
            [[0.6, 0.0], [0.7, 0.5]],
            [[0.5, 0.0], [0.4, 0.6]],
            [[0.6, 0.0], [0.0, 0.7]],
            [[0.6, 0.0], [-0.7, 0.3]],
            [[0.7, 0.0], [0.4, 0.6]],
        ]
    )
    cluster = np.arange(n_rows) * len(means) // n_rows
    noise = np.random.default_rng(seed).normal(size=(n_rows, 2))
    X = means[cluster] + np.einsum("nij,nj->ni", roots[cluster], noise)
    return X, (X[:, 0] < 0).astype(int)


def chain(n_rows: int = 1000, seed: int = 0) -> Sample:
    """Two interlocked unit circles (Fig. 8), like Ultsch's Chainlink."""
    rng, classes = np.random.default_rng(seed), _two_classes(n_rows)
    around, across = rng.uniform(0, 2 * np.pi, (2, n_rows))
    offset = rng.uniform(0, 0.1, n_rows)
    radius = 1 + offset * np.cos(across)
    X = np.column_stack([radius * np.cos(around), radius * np.sin(around), offset * np.sin(across)])
    X[classes == 1] = X[classes == 1, ::-1] + [0, 1, 0]
    return X, classes


def ring(n_rows: int = 1000, seed: int = 0) -> Sample:
    """A thin ring around a small disc (Fig. 9)."""
    rng, classes = np.random.default_rng(seed), _two_classes(n_rows)
    outer, inner = _annulus(n_rows, 20, 25, rng), _annulus(n_rows, 0, 2.5, rng)
    return np.where(classes[:, None] == 0, outer, inner), classes


def atom(n_rows: int = 800, seed: int = 0) -> Sample:
    """A thin shell around a Gaussian core, like Ultsch's Atom."""
    rng, classes = np.random.default_rng(seed), _two_classes(n_rows)
    longitude, polar = rng.uniform(0, 2 * np.pi, n_rows), rng.uniform(0, np.pi, n_rows)
    directions = np.column_stack(
        [np.sin(polar) * np.cos(longitude), np.sin(polar) * np.sin(longitude), np.cos(polar)]
    )
    shell = directions * rng.normal(50, 0.55, (n_rows, 1))
    return np.where(classes[:, None] == 0, shell, rng.normal(0, 3, (n_rows, 3))), classes


def spiral(n_rows: int = 1600, seed: int = 0) -> Sample:
    """Two noisy conical helices, one just above the other. The classes touch."""
    classes = _two_classes(n_rows)
    t = np.concatenate([np.linspace(0, 4 * np.pi, size) for size in np.bincount(classes)])
    radius = 13 - t / 2
    X = np.column_stack([radius * np.cos(t), -radius * np.sin(t), t + 3 * classes])
    return X + np.random.default_rng(seed).normal(0, 0.75, X.shape), classes


GENERATORS: dict[str, Callable[..., Sample]] = {
    generator.__name__: generator for generator in (cake, gauss, chain, ring, atom, spiral)
}


def _two_classes(n_rows: int) -> np.ndarray:
    return 2 * np.arange(n_rows) // n_rows


def _annulus(n_rows: int, inner: float, outer: float, rng: np.random.Generator) -> np.ndarray:
    radius = np.sqrt(rng.uniform(inner**2, outer**2, n_rows))
    angle = rng.uniform(0, 2 * np.pi, n_rows)
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
