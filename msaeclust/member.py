"""What goes into one run of Algorithm 1 and what comes out, as plain arrays.

Both engines take their initial weights and batch orders from here, and so take the same steps.
"""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from msaeclust.layers import Architecture, Network, Weights

type Reduction = Literal["sum", "mean"]
type Engine = Callable[[np.ndarray, Sequence[Member], Settings], list[Trained]]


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


class Member(NamedTuple):
    """A network before training.

    `labels` holds each row's class code or -1. `orders` gives, for each epoch, the order in which
    to visit all rows and the order in which to visit the labelled ones.
    """

    architecture: Architecture
    weights: Iterable[np.ndarray]
    labels: np.ndarray
    orders: Iterable[tuple[np.ndarray, np.ndarray]]

    def network(self) -> Network:
        return Network(self.architecture, list(self.weights))


class Trained(NamedTuple):
    """A network after training, and each epoch's loss on all rows and on the labelled rows."""

    network: Network
    loss_all: np.ndarray
    loss_labelled: np.ndarray


def initial_weights(architecture: Architecture, rng: np.random.Generator) -> Weights:
    """Algorithm 1, line 3, with Keras's defaults: Glorot-uniform kernels and zero biases."""
    weights = []
    for layer in architecture.layers():
        limit = np.sqrt(6 / (layer.inputs + layer.units))
        kernel = rng.uniform(-limit, limit, (layer.inputs, layer.units))
        weights += [kernel.astype(np.float32), np.zeros(layer.units, np.float32)]
    return weights


@dataclass(frozen=True)
class InitialWeights:
    """`initial_weights`, drawn when they are needed: a member that waits takes no memory."""

    architecture: Architecture
    rng: np.random.Generator

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(initial_weights(self.architecture, copy.deepcopy(self.rng)))


@dataclass(frozen=True)
class ShuffledOrders:
    """A new order for each phase of each epoch, drawn when it is needed."""

    labels: np.ndarray
    epochs: int
    seed: int

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rng = np.random.default_rng(self.seed)
        labelled = np.flatnonzero(self.labels >= 0)
        for _ in range(self.epochs):
            yield rng.permutation(len(self.labels)), rng.permutation(labelled)


def new_member(
    architecture: Architecture, labels: np.ndarray, epochs: int, rng: np.random.Generator
) -> Member:
    """A member with random weights and orders. `rng` becomes its own."""
    orders = ShuffledOrders(labels, epochs, int(rng.integers(2**63)))
    return Member(architecture, InitialWeights(architecture, rng), labels, orders)
