"""The sets on which claims are judged: those of Section 3, and some with a known answer."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_digits, load_iris, load_wine

from classtering.experiments.synthetic import cake, chain, gauss, ring
from fewlabels.experiments import draw_labels
from fewlabels.labels import UNLABELLED

RANKS = np.array([1, 2, 3])  # of the planted groups
N_GAUSSIANS = 5


class Sample(NamedTuple):
    """Rows, their classes, and the natural group of each: its class, where no other is known."""

    X: np.ndarray
    classes: np.ndarray
    groups: np.ndarray

    def labels(self, per_class: int, seed: int, known_classes: int | None = None) -> np.ndarray:
        """A draw of labels, with none for the classes past the first `known_classes`."""
        y = draw_labels(self.classes, per_class, seed)
        return y if known_classes is None else np.where(y < known_classes, y, UNLABELLED)


def planted(seed: int) -> Sample:
    """Three factor analysers of ranks 1 to 3 in six columns, each a class of 100 rows."""
    rng, size, d = np.random.default_rng(seed), 100, 6
    parts = [
        rng.normal(0, 3, d) + rng.normal(size=(size, rank)) @ rng.normal(size=(rank, d))
        for rank in RANKS
    ]
    groups = np.repeat(np.arange(len(RANKS)), size)
    return Sample(np.vstack(parts) + rng.normal(0, 0.3, (len(groups), d)), groups, groups)


def tiny(seed: int) -> Sample:
    """Two slanted groups of four rows in two columns: few enough to enumerate."""
    rng, groups = np.random.default_rng(seed), np.repeat([0, 1], 4)
    means, slants = np.array([[-6, -4], [6, 4]]), np.array([[2, 2], [2, -2]])
    X = means[groups] + slants[groups] * rng.normal(size=(8, 1)) + rng.normal(0, 0.5, (8, 2))
    return Sample(X, groups, groups)


def five_gaussians(seed: int) -> Sample:
    """Gauss, with each row's Gaussian."""
    X, classes = gauss(seed=seed)
    return Sample(X, classes, np.arange(len(X)) * N_GAUSSIANS // len(X))


def gauss_with_coins(seed: int) -> Sample:
    """Gauss, with three more columns of coin tosses."""
    sample = five_gaussians(seed)
    coins = np.random.default_rng([seed, 1]).integers(2, size=(len(sample.X), 3))
    return sample._replace(X=np.hstack([sample.X, coins]))


def wide_chain(seed: int) -> Sample:
    """Chain, turned at random into 20 columns, each with a little noise."""
    rng, (X, classes) = np.random.default_rng([seed, 1]), chain(seed=seed)
    basis = np.linalg.qr(rng.normal(size=(20, 3))).Q
    return Sample(X @ basis.T + rng.normal(0, 0.02, (len(X), 20)), classes, classes)


def three_digits(seed: int) -> Sample:
    """The 8 x 8 images of 3, 5 and 8, whose pixels often tie."""
    X, digits = load_digits(return_X_y=True)
    kept = np.isin(digits, [3, 5, 8])
    classes = np.searchsorted([3, 5, 8], digits[kept])
    return Sample(X[kept], classes, classes)


def _generated(generate: Callable, seed: int) -> Sample:
    X, classes = generate(seed=seed)
    return Sample(X, classes, classes)


def _bundled(load: Callable, seed: int) -> Sample:
    X, classes = load(return_X_y=True)
    return Sample(X, classes, classes)


DATA: dict[str, Callable[[int], Sample]] = {
    "Cake": partial(_generated, cake),
    "Cake of 6": partial(_generated, partial(cake, slices=6)),
    "Cake of 8": partial(_generated, partial(cake, slices=8)),
    "Gauss": five_gaussians,
    "Chain": partial(_generated, chain),
    "Ring": partial(_generated, ring),
    "Planted": planted,
    "Tiny": tiny,
    "Wide Chain": wide_chain,
    "Gauss with coins": gauss_with_coins,
    "Three digits": three_digits,
    "Iris": partial(_bundled, load_iris),
    "Wine": partial(_bundled, load_wine),
}
