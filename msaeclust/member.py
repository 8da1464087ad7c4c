"""What goes into one run of Algorithm 1 and what comes out, as plain arrays.

Both engines take their initial weights and batch orders from here, and so take the same steps.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fewlabels.labels import UNLABELLED

LAYERS = ("encoder", "bottleneck", "decoder", "reconstruction", "classifier")
WEIGHT_NAMES = [f"{layer}_{part}" for layer in LAYERS for part in ("kernel", "bias")]
type Weights = list[np.ndarray]  # in the order of WEIGHT_NAMES; a kernel is inputs x outputs
type Reduction = Literal["sum", "mean"]


@dataclass(frozen=True)
class Settings:
    """The settings of Section V-C."""

    epochs: int = 200
    batch_size: int = 16
    supervised_batch_size: int = 8
    learning_rate: float = 5e-4
    decay: float = 5e-5
    classification_weight: float = 1.0  # lambda of Eq. 3
    reconstruction: Reduction = "sum"
    epsilon_in_root: bool = False  # Keras 3's RMSprop, to measure how far it is from the paper's


class Widths(NamedTuple):
    """The paper's fl_size and b_size."""

    first: int
    bottleneck: int


class Shape(NamedTuple):
    """The layer sizes of one network."""

    n_features: int
    first: int
    bottleneck: int
    n_classes: int

    @classmethod
    def of(cls, weights: Weights) -> Shape:
        return cls(len(weights[0]), len(weights[1]), len(weights[3]), len(weights[9]))

    def kernels(self) -> list[tuple[int, int]]:
        """The inputs and outputs of each of LAYERS."""
        d, first, bottleneck, n_classes = self
        autoencoder = [(d, first), (first, bottleneck), (bottleneck, first), (first, d)]
        return [*autoencoder, (bottleneck, n_classes)]

    def arrays(self) -> list[tuple[int, ...]]:
        """The shape of each of WEIGHT_NAMES."""
        return [size for kernel in self.kernels() for size in (kernel, kernel[1:])]


class Member(NamedTuple):
    """A network before training.

    `labels` holds each row's class code or -1. `orders` gives, for each epoch, the order in which
    to visit all rows and the order in which to visit the labelled ones.
    """

    weights: Weights
    labels: np.ndarray
    orders: Iterable[tuple[np.ndarray, np.ndarray]]


class Trained(NamedTuple):
    """A network after training, and each epoch's loss on all rows and on the labelled rows."""

    weights: Weights
    loss_all: np.ndarray
    loss_labelled: np.ndarray


@dataclass(frozen=True)
class ShuffledOrders:
    """A new order for each phase of each epoch, drawn when it is needed."""

    labels: np.ndarray
    epochs: int
    seed: int

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rng = np.random.default_rng(self.seed)
        labelled = np.flatnonzero(self.labels != UNLABELLED)
        for _ in range(self.epochs):
            yield rng.permutation(len(self.labels)), rng.permutation(labelled)


def initial_weights(shape: Shape, rng: np.random.Generator) -> Weights:
    """Algorithm 1, line 3, with Keras's defaults: Glorot-uniform kernels and zero biases."""
    weights = []
    for inputs, outputs in shape.kernels():
        limit = np.sqrt(6 / (inputs + outputs))
        weights += [rng.uniform(-limit, limit, (inputs, outputs)), np.zeros(outputs)]
    return [array.astype(np.float32) for array in weights]


def new_member(
    n_features: int, widths: Widths, labels: np.ndarray, epochs: int, rng: np.random.Generator
) -> Member:
    """A member with random weights and orders. Without labels its classifier is one idle unit."""
    orders = ShuffledOrders(labels, epochs, int(rng.integers(2**63)))
    shape = Shape(n_features, *widths, max(int(labels.max()) + 1, 1))
    return Member(initial_weights(shape, rng), labels, orders)
