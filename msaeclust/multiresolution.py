"""Algorithm 2: autoencoders of random widths, and their embeddings side by side."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msaeclust.layers import Architecture, Network, Weights, Widths
from msaeclust.member import Engine, Settings, Trained, new_member

MIN_BOTTLENECK = 3
CHUNK_ROWS = 1024


class Ensemble(NamedTuple):
    """X_newR, and the trained members that it comes from."""

    embedding: np.ndarray
    members: list[Trained]


def multiresolution_strategy(
    X: np.ndarray,
    labels: np.ndarray,
    ensemble_size: int,
    seed: int,
    settings: Settings = Settings(),  # noqa: B008 (it is frozen)
    *,
    widths: Sequence[Sequence[int]] | None = None,
    bottleneck_floor: bool = True,
    activation: str = "relu",
    engine: Engine | None = None,
) -> Ensemble:
    """Algorithm 2. X holds all rows, scaled to [0, 1], and `labels` their class codes or -1.

    Each member has a random stream of its own, so a larger ensemble begins with the smaller one.
    `widths`, if given, are used in turn instead of random ones. `engine` runs Algorithm 1 for
    every member, and by default is that algorithm as printed.
    """
    if engine is None:
        from msaeclust.training import train_in_turn  # loads Keras

        engine = train_in_turn

    n_attrib = X.shape[1]  # line 2
    n_classes = max(int(labels.max()) + 1, 1)  # without labels, the classifier is one idle unit
    members = []
    for i, rng in enumerate(member_streams(seed, ensemble_size)):  # lines 3, 4 and 10
        sizes = draw_widths(n_attrib, rng, bottleneck_floor)  # lines 5-6
        if widths is not None:
            sizes = Widths(map(int, widths[i % len(widths)]))
        architecture = Architecture(n_attrib, sizes, n_classes, activation)
        members.append(new_member(architecture, labels, settings.epochs, rng))
    trained = engine(X, members, settings)  # line 7; no member depends on another
    X_newR = juxtapose([member.network for member in trained], X)  # lines 1, 8 and 9
    return Ensemble(X_newR, trained)  # line 12


def member_streams(seed: int, ensemble_size: int) -> list[np.random.Generator]:
    """Each member's source of its widths, then of its batch orders and initial weights."""
    return np.random.default_rng(seed).spawn(ensemble_size)


def draw_widths(d: int, rng: np.random.Generator, bottleneck_floor: bool = True) -> Widths:
    """Lines 5-6."""
    return Widths(int(rng.integers(r.start, r.stop)) for r in width_ranges(d, bottleneck_floor))


def width_ranges(d: int, bottleneck_floor: bool = True) -> tuple[range, range]:
    """The first layer's sizes, in [d/2, d), and the bottleneck's, in [d/4, d/2). Neither is empty.

    Section IV sets the bottleneck to 3 where d/4 < 3; the authors' program has no such floor.
    Neither says what a tiny d does to the first layer: here it is never the narrower of the two.
    """

    def integers(low: float, high: float) -> range:
        return range(math.ceil(low), max(math.ceil(high), math.ceil(low) + 1))

    if bottleneck_floor and d / 4 < MIN_BOTTLENECK:
        return integers(max(d / 2, MIN_BOTTLENECK), d), integers(MIN_BOTTLENECK, MIN_BOTTLENECK)
    return integers(d / 2, d), integers(d / 4, d / 2)


def extract_embedding(network: Network, X: np.ndarray) -> np.ndarray:
    """Line 8: the bottleneck's output."""
    return network.run("encoder", X)


def juxtapose(networks: Sequence[Network], X: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """Line 9: the networks' embeddings side by side."""
    edges = bottleneck_edges([network.weights for network in networks])
    stacked = np.empty((len(X), edges[-1]), dtype)
    for start in range(0, len(X), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        for network, left, right in zip(networks, edges, edges[1:], strict=False):
            stacked[rows, left:right] = extract_embedding(network, X[rows])
    return stacked


def bottleneck_edges(ensemble: Sequence[Weights]) -> np.ndarray:
    """Member i fills the columns from edge i up to edge i + 1 of the stacked embedding."""
    return np.cumsum([0, *(Widths.of(weights).bottleneck for weights in ensemble)])


def unit_scale(X: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Section III-D: each column from [low, high] to [0, 1]. A constant column becomes zero."""
    half_span = high / 2 - low / 2  # halves can't overflow
    return (X / 2 - low / 2) / np.where(half_span > 0, half_span, np.inf)
